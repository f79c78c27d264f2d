// Numeric oracle and timing baseline, built on OpenSubdiv's public API.
//
//   g++ -std=c++17 -O3 -march=native -DNDEBUG osd_ref.cpp -o osd_ref -losdCPU
//
// `refine` computes in double and keeps OpenSubdiv's vertex and face order.
// Flags override tags; with neither, the options are catmark, edge-only,
// uniform creasing and all-linear UVs, as in OpenSubdiv's regression suite.
// Hole faces are left out of the output, but their vertices are kept.

#include <opensubdiv/far/primvarRefiner.h>
#include <opensubdiv/far/stencilTableFactory.h>
#include <opensubdiv/far/topologyDescriptor.h>
#include <opensubdiv/osd/cpuEvaluator.h>
#include <opensubdiv/osd/ompEvaluator.h>
#include <sys/resource.h>

#include "osd_cage.h"

static const char* const USAGE =
    "usage: osd_ref refine IN.obj LEVEL OUT.obj [--scheme catmark|loop|bilinear]\n"
    "         [--boundary edge-only|edge-and-corner|none] [--crease uniform|chaikin]\n"
    "         [--uv none|corners-only|corners-plus1|corners-plus2|boundaries|all] [--limit]\n"
    "       osd_ref bench IN.obj LEVEL [--no-stencils] [same options]";

// Zero where the tangents are degenerate: parallel, or one of them lost in the rounding of the other.
static Point unitCross(const Point& u, const Point& v) {
    const double *a = u.x, *b = v.x;
    Point n{{a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]}};
    double length = std::hypot(n.x[0], n.x[1], n.x[2]);
    double longer = std::max(std::hypot(a[0], a[1], a[2]), std::hypot(b[0], b[1], b[2]));
    for (double& c : n.x) c = length > 1e-9 * longer * longer ? c / length : 0;
    return n;
}

// OpenSubdiv 3.5 sizes its tangent masks by the maximum valence, and overruns them
// at a non-manifold vertex with more faces than that (e.g. catmark_nonman_edge100).
static bool tangentMasksFit(const Far::TopologyRefiner& refiner) {
    const Far::TopologyLevel& last = refiner.GetLevel(refiner.GetMaxLevel());
    for (int v = 0; v < last.GetNumVertices(); ++v)
        if (last.GetVertexFaces(v).size() > refiner.GetMaxValence()) return false;
    return true;
}

static void refine(const Cage& cage, int level, bool limit, const string& outPath) {
    // The limit masks assume regular faces around each vertex.
    if (limit && level == 0) fail("--limit needs LEVEL >= 1");
    const bool hasUvs = !cage.faceUvs.empty();
    Refiner refiner = refineTopology(cage, level, hasUvs, true);
    Far::PrimvarRefinerReal<double> primvar(*refiner);
    vector<Point> points = cage.points, normals;
    vector<Uv> uvs = hasUvs ? cage.uvs : vector<Uv>();
    for (int l = 1; l <= level; ++l) {
        vector<Point> childPoints(refiner->GetLevel(l).GetNumVertices());
        primvar.Interpolate(l, points, childPoints);
        points.swap(childPoints);
        if (!hasUvs) continue;
        vector<Uv> childUvs(refiner->GetLevel(l).GetNumFVarValues());
        primvar.InterpolateFaceVarying(l, uvs, childUvs);
        uvs.swap(childUvs);
    }
    if (limit) {
        vector<Point> limitPoints(points.size()), du(points.size()), dv(points.size());
        if (cage.scheme != Sdc::SCHEME_CATMARK || tangentMasksFit(*refiner)) {
            primvar.Limit(points, limitPoints, du, dv);
            for (size_t i = 0; i < points.size(); ++i) normals.push_back(unitCross(du[i], dv[i]));
        } else {
            std::fprintf(stderr, "osd_ref: no reliable limit normals here; writing no vn\n");
            primvar.Limit(points, limitPoints);
        }
        points.swap(limitPoints);
        if (hasUvs) {
            vector<Uv> limitUvs(uvs.size());
            primvar.LimitFaceVarying(uvs, limitUvs);
            uvs.swap(limitUvs);
        }
    }

    std::ofstream out(outPath);
    out.precision(17);
    for (auto& p : points) out << "v " << p.x[0] << ' ' << p.x[1] << ' ' << p.x[2] << '\n';
    for (auto& t : uvs) out << "vt " << t.x[0] << ' ' << t.x[1] << '\n';
    for (auto& n : normals) out << "vn " << n.x[0] << ' ' << n.x[1] << ' ' << n.x[2] << '\n';
    const Far::TopologyLevel& last = refiner->GetLevel(level);
    for (int f = 0; f < last.GetNumFaces(); ++f) {
        if (last.IsFaceHole(f)) continue;
        auto verts = last.GetFaceVertices(f);
        out << 'f';
        for (int i = 0; i < verts.size(); ++i) {
            out << ' ' << verts[i] + 1;
            if (hasUvs) out << '/' << last.GetFaceFVarValues(f)[i] + 1;
            if (!normals.empty()) out << (hasUvs ? "/" : "//") << verts[i] + 1;
        }
        out << '\n';
    }
    if (!out.flush()) fail("cannot write " + outPath);
}

// ------------------------------------------------------------------- timing

using Point3f = Vec<float, 3>;



static double peakRssMb() {
    rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss / 1024.0;
}

// Fills `all`, which holds every level back to back, from its level-0 prefix.
static void interpolate(const Far::TopologyRefiner& refiner, Point3f* all) {
    Far::PrimvarRefiner primvar(refiner);
    for (int l = 1; l <= refiner.GetMaxLevel(); ++l) {
        Point3f* child = all + refiner.GetLevel(l - 1).GetNumVertices();
        primvar.Interpolate(l, all, child);
        all = child;
    }
}

// Times each way of applying a stencil table, checking the last level against `expected`.
// N = 4 pads each point, which selects CpuEvaluator's SIMD kernel.
template <int N>
static void benchStencils(const string& name, const Far::TopologyRefiner& refiner,
                          const Far::StencilTable& table, bool factorized,
                          const vector<Point3f>& expected) {
    const int baseCount = refiner.GetLevel(0).GetNumVertices();
    const int lastCount = refiner.GetLevel(refiner.GetMaxLevel()).GetNumVertices();
    vector<Vec<float, N>> all(baseCount + table.GetNumStencils());
    const int *sizes = table.GetSizes().data(), *offsets = table.GetOffsets().data();
    const int* indices = table.GetControlIndices().data();
    const float* weights = table.GetWeights().data();
    const Osd::BufferDescriptor layout(0, N, N);

    // A factorized table is one pass; an unfactorized one reads each level's parent.
    auto time = [&](const string& route, auto pass) {
        std::fill(all.begin(), all.end(), Vec<float, N>{});
        for (int i = 0; i < baseCount; ++i) std::copy_n(expected[i].x, 3, all[i].x);
        report("reeval_" + name + "_" + route + "_ms", minMs([&] {
            int src = 0, first = 0;
            for (int l = factorized ? refiner.GetMaxLevel() : 1; l <= refiner.GetMaxLevel(); ++l) {
                int count = refiner.GetLevel(l).GetNumVertices();
                pass(&all[src], &all[baseCount + first], first, count);
                src = baseCount + first;
                first += count;
            }
        }));
        for (int i = 1; i <= lastCount; ++i)
            for (int c = 0; c < 3; ++c) {
                float want = expected.end()[-i].x[c];
                if (!(std::abs(all.end()[-i].x[c] - want) <= 1e-3f * (1 + std::abs(want))))
                    fail(name + " " + route + " disagrees with PrimvarRefiner");
            }
    };
    const string width = std::to_string(N);
    time("cpu" + width, [&](auto* src, auto* dst, int first, int count) {
        Osd::CpuEvaluator::EvalStencils(src->x, layout, dst->x, layout, sizes + first, offsets + first,
                                        indices + offsets[first], weights + offsets[first], 0, count);
    });
    time("update" + width, [&](auto* src, auto* dst, int first, int count) {
        auto* base = dst - first;  // UpdateValues indexes its output by stencil number
        table.UpdateValues(src, base, first, first + count);
    });
    if (N != 3) return;
    Osd::OmpEvaluator::SetNumThreads(2);
    time("omp2t", [&](auto* src, auto* dst, int first, int count) {
        Osd::OmpEvaluator::EvalStencils(src->x, layout, dst->x, layout, sizes + first, offsets + first,
                                        indices, weights, 0, count);
    });
}

// Positions, and UVs too for `cold_uv_ms`. Cold times include allocating and freeing; peak RSS is cumulative.
static void bench(const Cage& cage, int level, bool stencils) {
    if (level == 0) fail("bench needs LEVEL >= 1");
    vector<Point3f> base;
    for (auto& p : cage.points) base.push_back({{float(p.x[0]), float(p.x[1]), float(p.x[2])}});

    report("cold_ms", minMs([&] {
        Refiner refiner = refineTopology(cage, level, false, false);
        std::unique_ptr<Point3f[]> all(new Point3f[refiner->GetNumVerticesTotal()]);
        std::copy(base.begin(), base.end(), all.get());
        interpolate(*refiner, all.get());
        asm volatile("" : : "r"(all.get()) : "memory");  // keep the stores
    }));
    report("cold_peak_rss_mb", peakRssMb());
    if (!cage.faceUvs.empty()) report("cold_uv_ms", minMs([&] {
        using Uv2f = Vec<float, 2>;
        Refiner refiner = refineTopology(cage, level, true, false);
        std::unique_ptr<Point3f[]> all(new Point3f[refiner->GetNumVerticesTotal()]);
        std::copy(base.begin(), base.end(), all.get());
        interpolate(*refiner, all.get());
        std::unique_ptr<Uv2f[]> uvs(new Uv2f[refiner->GetNumFVarValuesTotal()]);
        Uv2f* parent = uvs.get();
        for (size_t i = 0; i < cage.uvs.size(); ++i) parent[i] = {{float(cage.uvs[i].x[0]), float(cage.uvs[i].x[1])}};
        for (int l = 1; l <= level; ++l) {
            Uv2f* child = parent + refiner->GetLevel(l - 1).GetNumFVarValues();
            Far::PrimvarRefiner(*refiner).InterpolateFaceVarying(l, parent, child);
            parent = child;
        }
        asm volatile("" : : "r"(all.get()), "r"(uvs.get()) : "memory");
    }));

    Refiner refiner = refineTopology(cage, level, false, false);
    std::printf("vertices %d\nfaces %d\n", refiner->GetLevel(level).GetNumVertices(),
                refiner->GetLevel(level).GetNumFaces());
    vector<Point3f> all = base;
    all.resize(refiner->GetNumVerticesTotal());
    report("reeval_primvar_ms", minMs([&] { interpolate(*refiner, all.data()); }));
    if (!stencils) return;

    for (bool factorized : {false, true}) {
        const string name = factorized ? "factorized" : "unfactorized";
        Far::StencilTableFactory::Options options;
        options.generateOffsets = true;
        options.factorizeIntermediateLevels = factorized;
        options.generateIntermediateLevels = !factorized;
        options.maxLevel = level;
        std::unique_ptr<const Far::StencilTable> table;
        report("build_" + name + "_ms",  // one run only: this is slow
               elapsedMs([&] { table.reset(Far::StencilTableFactory::Create(*refiner, options)); }));
        benchStencils<3>(name, *refiner, *table, factorized, all);
        benchStencils<4>(name, *refiner, *table, factorized, all);
        report(name + "_peak_rss_mb", peakRssMb());
    }
}

// --------------------------------------------------------------------- main

int main(int argc, char** argv) try {
    const vector<string> args(argv + 1, argv + argc);
    const bool isRefine = args.size() >= 4 && args[0] == "refine";
    if (!isRefine && !(args.size() >= 3 && args[0] == "bench")) fail(USAGE);
    Cage cage = readObj(args[1]);
    const int level = std::stoi(args[2]);
    // OpenSubdiv keeps the level in 4 bits and its indices in `int`, and checks neither.
    if (level < 0 || level > 15 || std::ldexp(double(cage.faceVerts.size()), 2 * level) >= 0x1p31)
        fail("LEVEL out of range");

    bool limit = false, stencils = true;
    for (size_t i = isRefine ? 4 : 3; i < args.size(); ++i) {
        const string& flag = args[i];
        auto value = [&] { return ++i < args.size() ? args[i] : (fail(USAGE), string()); };
        if (flag == "--limit") {
            limit = true;
        } else if (flag == "--no-stencils") {
            stencils = false;
        } else if (!setRule(cage, flag, value())) {
            fail(USAGE);
        }
    }
    if (isRefine) refine(cage, level, limit, args[3]);
    else bench(cage, level, stencils);
} catch (const std::exception& e) {
    std::fprintf(stderr, "osd_ref: %s\n", e.what());
    return 1;
}
