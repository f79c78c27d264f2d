// A cage as osd_ref reads it from OBJ, with no help from Planish's own reader.

#pragma once

#include <opensubdiv/far/topologyDescriptor.h>

#include <cstdio>
#include <fstream>
#include <map>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

using namespace OpenSubdiv;
using Opt = Sdc::Options;
using Refiner = std::unique_ptr<Far::TopologyRefiner>;
using std::string;
using std::vector;

[[noreturn]] static void fail(const string& message) { throw std::runtime_error(message); }

template <class T>
static T choose(const string& key, const std::map<string, T>& choices) {
    auto it = choices.find(key);
    if (it == choices.end()) fail("unknown value '" + key + "'");
    return it->second;
}

template <class Real, int N>
struct Vec {
    Real x[N];
    void Clear() { for (Real& c : x) c = 0; }
    void AddWithWeight(const Vec& v, Real w) { for (int i = 0; i < N; ++i) x[i] += w * v.x[i]; }
};
using Point = Vec<double, 3>;
using Uv = Vec<double, 2>;

// ---------------------------------------------------------------- OBJ input

struct Cage {
    vector<Point> points;
    vector<Uv> uvs;
    vector<int> faceSizes, faceVerts, faceUvs, creaseVerts, cornerVerts, holes;
    vector<float> creaseSharpness, cornerSharpness;
    Sdc::SchemeType scheme = Sdc::SCHEME_CATMARK;
    Opt options;
};

static int resolveIndex(const string& text, size_t count) {
    long i = std::stol(text);
    i = i < 0 ? long(count) + i : i - 1;
    if (i < 0 || i >= long(count)) fail("index " + text + " out of range");
    return int(i);
}

static void readFace(std::istream& in, Cage& cage) {
    int size = 0;
    for (string word; in >> word; ++size) {
        cage.faceVerts.push_back(resolveIndex(word, cage.points.size()));
        size_t slash = word.find('/');
        if (slash != string::npos && slash + 1 < word.size() && word[slash + 1] != '/')
            cage.faceUvs.push_back(resolveIndex(word.substr(slash + 1), cage.uvs.size()));
    }
    if (size < 3) fail("face with fewer than 3 vertices");
    cage.faceSizes.push_back(size);
}

template <class T>
static vector<T> readValues(std::istream& in, int count) {
    vector<T> values;
    for (T value; int(values.size()) < count && in >> value;) values.push_back(value);
    if (int(values.size()) != count) fail("too few values");
    return values;
}

// t NAME NINTS/NFLOATS/NSTRINGS ints... floats... strings...   (indices are 0-based)
static void readTag(std::istream& in, Cage& cage) {
    string name;
    int ni, nf, ns;
    char slash;
    if (!(in >> name >> ni >> slash >> nf >> slash >> ns)) fail("malformed tag");
    auto ints = readValues<int>(in, ni);
    auto floats = readValues<float>(in, nf);
    auto words = readValues<string>(in, ns);
    auto sharpness = [&](int i) { return std::max(0.0f, floats.at(nf > 1 ? i : 0)); };

    if (name == "crease") {
        // Disjoint pairs. As in OpenSubdiv's reader, pair k takes float 2k, not float k.
        for (int i = 0; i + 1 < ni; i += 2) {
            cage.creaseVerts.insert(cage.creaseVerts.end(), {ints[i], ints[i + 1]});
            cage.creaseSharpness.push_back(sharpness(i));
        }
    } else if (name == "corner") {
        for (int i = 0; i < ni; ++i) {
            cage.cornerVerts.push_back(ints[i]);
            cage.cornerSharpness.push_back(sharpness(i));
        }
    } else if (name == "hole") {
        cage.holes.insert(cage.holes.end(), ints.begin(), ints.end());
    } else if (name == "interpolateboundary") {
        cage.options.SetVtxBoundaryInterpolation(choose<Opt::VtxBoundaryInterpolation>(
            std::to_string(ints.at(0)), {{"0", Opt::VTX_BOUNDARY_NONE},
                                         {"1", Opt::VTX_BOUNDARY_EDGE_AND_CORNER},
                                         {"2", Opt::VTX_BOUNDARY_EDGE_ONLY}}));
    } else if (name == "facevaryinginterpolateboundary") {
        if (ints.at(0) < 0 || ints[0] > Opt::FVAR_LINEAR_ALL) fail("unknown UV mode");
        cage.options.SetFVarLinearInterpolation(Opt::FVarLinearInterpolation(ints[0]));
    } else if (name == "creasemethod") {
        cage.options.SetCreasingMethod(choose<Opt::CreasingMethod>(
            words.at(0), {{"normal", Opt::CREASE_UNIFORM}, {"chaikin", Opt::CREASE_CHAIKIN}}));
    } else if (name == "smoothtriangles") {
        cage.options.SetTriangleSubdivision(choose<Opt::TriangleSubdivision>(
            words.at(0), {{"catmark", Opt::TRI_SUB_CATMARK}, {"smooth", Opt::TRI_SUB_SMOOTH}}));
    } else {
        std::fprintf(stderr, "osd_ref: ignoring tag '%s'\n", name.c_str());
    }
}

static Cage readObj(const string& path) {
    std::ifstream file(path);
    if (!file) fail("cannot open " + path);
    Cage cage;
    cage.options.SetVtxBoundaryInterpolation(Opt::VTX_BOUNDARY_EDGE_ONLY);
    int lineNumber = 0;
    for (string line; std::getline(file, line);) try {
        ++lineNumber;
        std::istringstream in(line.substr(0, line.find('#')));
        string key;
        in >> key;
        if (key == "v") {
            auto v = readValues<double>(in, 3);
            cage.points.push_back({{v[0], v[1], v[2]}});
        } else if (key == "vt") {
            auto v = readValues<double>(in, 2);
            cage.uvs.push_back({{v[0], v[1]}});
        } else if (key == "f") {
            readFace(in, cage);
        } else if (key == "t") {
            readTag(in, cage);
        }
    } catch (const std::exception& e) {
        fail(path + ":" + std::to_string(lineNumber) + ": " + e.what());
    }
    if (!cage.faceUvs.empty() && cage.faceUvs.size() != cage.faceVerts.size()) {
        std::fprintf(stderr, "osd_ref: only some corners have UVs; dropping them all\n");
        cage.faceUvs.clear();
    }
    auto checkRange = [](const vector<int>& indices, size_t count) {
        for (int i : indices)
            if (i < 0 || size_t(i) >= count) fail("tag index " + std::to_string(i) + " out of range");
    };
    checkRange(cage.creaseVerts, cage.points.size());
    checkRange(cage.cornerVerts, cage.points.size());
    checkRange(cage.holes, cage.faceSizes.size());
    return cage;
}
