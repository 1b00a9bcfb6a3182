// Loads a file to the GPU through GDSStreamReader, warm and cold, beside the pinned ceiling and a plain
// read, and then streams a sparse file of 20 GiB to see how much host memory that takes.
// Usage: engine_load FOLDER_ON_A_DISK
#include "timing.h"

#include "tensorrt_llm/runtime/tllmStreamReaders.h"

#include <cstring>
#include <fcntl.h>
#include <functional>
#include <unistd.h>
#include <vector>

constexpr size_t MIB = 1 << 20, SIZE = 2048 * MIB, STREAMED = 10 * SIZE;

static uint64_t *pinned;
static void *on_device;

static uint64_t word(size_t index) {
    return (index + 1) * 0x9e3779b97f4a7c15u;
}

static long status_mib(char const *field) {
    std::ifstream status("/proc/self/status");
    for (std::string line; std::getline(status, line);)
        if (line.rfind(field, 0) == 0)
            return atol(line.c_str() + strlen(field)) / 1024;
    return 0;
}

// The median GB/s of each way to fill the device buffer. They take turns, and each result is checked.
static std::vector<double> race(int rounds, std::function<void()> prepare,
                                std::vector<std::function<void()>> loads) {
    std::vector<std::vector<double>> samples(loads.size());
    for (int round = 0; round < rounds; round++) {
        for (size_t way = 0; way < loads.size(); way++) {
            MUST(gpushim_memset(on_device, 0, SIZE, nullptr));
            prepare();
            double start = seconds();
            loads[way]();
            samples[way].push_back(SIZE / (seconds() - start) / 1e9);
            MUST(gpushim_copy_from_device(pinned, on_device, SIZE, nullptr));
            size_t wrong = 0;
            for (size_t i = 0; i < SIZE / 8; i++)
                wrong += pinned[i] != word(i);
            MUST(wrong);
        }
    }
    std::vector<double> medians;
    for (auto &speeds : samples)
        medians.push_back(median(speeds.data(), rounds));
    return medians;
}

static void stream_a_large_file(std::string const &path) {
    int fd = open(path.c_str(), O_CREAT | O_WRONLY | O_EXCL, 0600);
    MUST(fd < 0 || ftruncate(fd, STREAMED) || close(fd));
    long before = status_mib("VmRSS:");
    std::ofstream("/proc/self/clear_refs") << "5";
    GDSStreamReader reader(path);
    unlink(path.c_str());
    size_t total = 0;
    for (int64_t count; (count = reader.read(on_device, SIZE, nullptr)) > 0;)
        total += count;
    MUST(total != STREAMED);
    printf("Streaming 20 GiB raised the peak of resident memory by %ld MiB\n", status_mib("VmHWM:") - before);
}

int main(int argc, char **argv) {
    if (argc != 2)
        return fprintf(stderr, "usage: %s FOLDER_ON_A_DISK\n", argv[0]), 2;
    std::string path = std::string(argv[1]) + "/gpushim-bench-" + std::to_string(getpid());
    print_device();
    MUST(gpushim_alloc(GPUSHIM_DEVICE_DEFAULT, SIZE, &on_device));
    // First, so that it counts the staging pool and the workers.
    stream_a_large_file(path);

    MUST(gpushim_alloc_pinned(GPUSHIM_DEVICE_DEFAULT, SIZE, (void **)&pinned));
    for (size_t i = 0; i < SIZE / 8; i++)
        pinned[i] = word(i);
    MUST(!std::ofstream(path, std::ios::binary).write((char *)pinned, SIZE));
    int fd = open(path.c_str(), O_RDONLY);
    MUST(fd < 0 || fdatasync(fd) || unlink(path.c_str()));
    path = "/proc/self/fd/" + std::to_string(fd);

    auto ceiling = [] { MUST(gpushim_copy_to_device(on_device, pinned, SIZE, nullptr)); };
    auto reader = [&] { MUST(GDSStreamReader(path).read(on_device, SIZE, nullptr) != SIZE); };
    // The least that any loader must do: its copy to the device runs at the ceiling.
    auto plain = [&] {
        MUST(!std::ifstream(path, std::ios::binary).read((char *)pinned, SIZE));
        ceiling();
    };
    auto warm = race(7, [] {}, {ceiling, reader});
    printf("Warm 2 GiB, median of 7: pinned %.1f GB/s, GDSStreamReader %.1f GB/s, %.0f%% of pinned\n",
           warm[0], warm[1], 100 * warm[1] / warm[0]);
    auto cold = race(3, [&] { MUST(posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED)); }, {plain, reader});
    printf("Cold 2 GiB, median of 3: plain read %.2f GB/s, GDSStreamReader %.2f GB/s, %.2fx\n", cold[0],
           cold[1], cold[1] / cold[0]);
}
