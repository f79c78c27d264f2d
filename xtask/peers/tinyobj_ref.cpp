// Prints the milliseconds that tinyobjloader takes to read a file, with its polygons left whole.

#define TINYOBJLOADER_IMPLEMENTATION
#include <tiny_obj_loader.h>

#include <chrono>
#include <cstdio>

int main(int argc, char** argv) {
    if (argc != 2) return 2;
    tinyobj::ObjReaderConfig config;
    config.triangulate = false;
    config.vertex_color = false;
    tinyobj::ObjReader reader;
    const auto start = std::chrono::steady_clock::now();
    if (!reader.ParseFromFile(argv[1], config)) return 1;
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    std::printf("read_ms %.3f\n", time.count());
}
