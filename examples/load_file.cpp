// Reads a file straight into GPU memory, and tells which route the bytes took.
//
//     c++ -std=c++17 load_file.cpp -lgpushim && ./a.out FILE
#include <gpushim.h>

#include <cstdint>
#include <iostream>
#include <memory>
#include <stdexcept>

namespace {

void must(gpushim_status status) {
    if (status != GPUSHIM_OK)
        throw std::runtime_error(gpushim_last_error());
}

struct File {
    explicit File(char const *path) { must(gpushim_file_open(path, GPUSHIM_FILE_READ, &handle)); }
    File(File const &) = delete;
    File &operator=(File const &) = delete;
    ~File() { gpushim_file_close(handle); }

    gpushim_file handle = 0;
};

using DeviceMemory = std::unique_ptr<void, decltype(&gpushim_free)>;

DeviceMemory allocate(std::size_t size) {
    void *memory;
    must(gpushim_alloc(GPUSHIM_DEVICE_DEFAULT, size, &memory));
    return {memory, gpushim_free};
}

void load(char const *path) {
    File file(path);
    std::uint64_t size;
    must(gpushim_file_size(file.handle, &size));

    DeviceMemory memory = allocate(size);
    std::size_t count;
    must(gpushim_file_read(file.handle, memory.get(), size, nullptr, &count));

    gpushim_route_info route;
    must(gpushim_file_get_route(file.handle, &route, sizeof route));
    std::cout << count << " bytes are on the GPU. Route: " << route.reason << '\n';
}

} // namespace

int main(int argc, char **argv) {
    if (argc != 2) {
        std::cerr << "usage: " << argv[0] << " FILE\n";
        return 2;
    }
    try {
        load(argv[1]);
    } catch (std::exception const &error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
