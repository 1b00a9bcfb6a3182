// TensorRT-LLM's engine readers, over libgpushim's file engine.
//
// A reader owns its file, and closes it when destroyed; the caller keeps every buffer. A reader is not
// thread-safe, but different readers may run at once. After any failure gpushim_last_error() says why.
#pragma once

#include "../../gpushim_tllm_host.h"
#include <NvInferRuntime.h>

#include <cstdio>
#include <filesystem>
#include <fstream>

GPUSHIM_TLLM_BEGIN
namespace gpushim_detail {

// TensorRT learns only that a read failed, so the reason is passed on to the log.
inline bool succeeded(gpushim_status status) noexcept {
    if (status != GPUSHIM_OK)
        gpushim_log_last_error();
    return status == GPUSHIM_OK;
}

class EngineFile {
public:
    EngineFile() = default;
    EngineFile(EngineFile const &) = delete;
    EngineFile &operator=(EngineFile const &) = delete;
    ~EngineFile() { close(); }

    gpushim_status open(char const *path) noexcept {
        close();
        return gpushim_file_open(path, GPUSHIM_FILE_READ, &mFile);
    }

    void close() noexcept {
        gpushim_file_close(mFile);
        mFile = 0;
    }

    bool isOpen() const noexcept { return mFile != 0; }

    int64_t read(void *destination, int64_t size, cudaStream_t stream) noexcept {
        size_t count;
        return succeeded(gpushim_file_read(mFile, destination, static_cast<size_t>(size), stream, &count))
                   ? static_cast<int64_t>(count)
                   : -1;
    }

    // TensorRT numbers its origins as lseek does.
    bool seek(int64_t offset, nvinfer1::SeekPosition origin) noexcept {
        static_assert(static_cast<int>(nvinfer1::SeekPosition::kSET) == SEEK_SET &&
                      static_cast<int>(nvinfer1::SeekPosition::kCUR) == SEEK_CUR &&
                      static_cast<int>(nvinfer1::SeekPosition::kEND) == SEEK_END);
        return succeeded(gpushim_file_seek(mFile, offset, static_cast<int>(origin), nullptr));
    }

private:
    gpushim_file mFile = 0;
};

#if NV_TENSORRT_MAJOR >= 11
using StreamReaderBase = nvinfer1::IStreamReaderV2;
#else
using StreamReaderBase = nvinfer1::IStreamReader;
#endif

} // namespace gpushim_detail
GPUSHIM_TLLM_END

// read returns the count, 0 at the end, or -1. seek, from TensorRT 11 on, returns whether it moved.
class StreamReader final : public tensorrt_llm::gpushim_detail::StreamReaderBase {
public:
    // Throws if the file cannot be opened.
    StreamReader(std::filesystem::path path) {
        tensorrt_llm::gpushim_detail::require(mFile.open(path.c_str()));
    }

#if NV_TENSORRT_MAJOR >= 11
    int64_t read(void *destination, int64_t size, cudaStream_t stream) noexcept final {
        return mFile.read(destination, size, stream);
    }
    bool seek(int64_t offset, nvinfer1::SeekPosition origin) noexcept final {
        return mFile.seek(offset, origin);
    }
#else
    int64_t read(void *destination, int64_t size) final {
        return mFile.read(destination, size, nullptr);
    }
#endif

private:
    tensorrt_llm::gpushim_detail::EngineFile mFile;
};

// Uses GPUDirect Storage where that is the best route, and works without it.
class GDSStreamReader final : public nvinfer1::IStreamReaderV2 {
public:
    // Never throws: if the file cannot be opened, isOpen is false and reads fail.
    explicit GDSStreamReader(std::filesystem::path const &path) { open(path.native()); }

    // Closes the previous file, and starts at the beginning of the new one. Returns whether it opened.
    bool open(std::string const &path) {
        return tensorrt_llm::gpushim_detail::succeeded(mFile.open(path.c_str()));
    }

    // Does nothing if no file is open.
    void close() { mFile.close(); }

    // Returns whether a file is open.
    [[nodiscard]] bool isOpen() const { return mFile.isOpen(); }

    // Goes back to the beginning.
    void reset() {
        if (isOpen())
            seek(0, nvinfer1::SeekPosition::kSET);
    }

    // Reads to host or device memory after the stream's earlier work, and waits.
    // Returns the count, 0 at the end, or -1.
    int64_t read(void *destination, int64_t size, cudaStream_t stream) noexcept final {
        return mFile.read(destination, size, stream);
    }

    // Returns false, and keeps the position, if the new one would be negative or overflow.
    bool seek(int64_t offset, nvinfer1::SeekPosition origin) noexcept final {
        return mFile.seek(offset, origin);
    }

private:
    tensorrt_llm::gpushim_detail::EngineFile mFile;
};
