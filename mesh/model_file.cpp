#include "mesh/model_file.hpp"

#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <assimp/Importer.hpp>
#include <map>

#include "core/error.hpp"
#include "core/text.hpp"

namespace dgwave {
namespace {

const std::vector<std::string> known_extensions{".stl", ".obj", ".ply", ".dae", ".gltf",
                                                ".glb", ".3ds", ".dxf", ".ac"};
constexpr std::size_t max_facets = 5'000'000;
constexpr int max_model_depth = 256;

using Transform = aiMatrix4x4t<double>;

class SceneReader {
 public:
  SceneReader(const aiScene& scene, const Path& file, bool has_materials)
      : scene_(scene), file_(file), has_materials_(has_materials) {
    raw.dim = 3;
  }

  RawMesh raw;

  void add_node(const aiNode& node, const Transform& transform, int depth) {
    if (depth > max_model_depth)
      refuse("mesh.file", "{} nests its objects over {} deep, which is the limit.", file_.string(),
             max_model_depth);
    for (const unsigned number : std::span(node.mMeshes, node.mNumMeshes))
      add_faces(*scene_.mMeshes[number], node, transform);
    for (const aiNode* child : std::span(node.mChildren, node.mNumChildren))
      add_node(*child, transform * static_cast<Transform>(child->mTransformation), depth + 1);
  }

 private:
  /// Assimp gives a material of its own to what has none.
  [[nodiscard]] std::string name_of(const aiMesh& mesh, const aiNode& node) const {
    std::string material(trim(scene_.mMaterials[mesh.mMaterialIndex]->GetName().C_Str()));
    if (has_materials_ && !material.empty() && material != AI_DEFAULT_MATERIAL_NAME &&
        material != "%%%DEFAULT")
      return material;
    const std::string object(trim(node.mName.C_Str()));
    return object.empty() || object.starts_with('<') || object == "defaultobject" ? "surface" : object;
  }

  void add_faces(const aiMesh& mesh, const aiNode& node, const Transform& transform) {
    const auto first = static_cast<Index>(raw.vertices.size());
    for (const aiVector3D& given : std::span(mesh.mVertices, mesh.mNumVertices)) {
      const aiVector3t<double> moved = transform * static_cast<aiVector3t<double>>(given);
      raw.vertices.push_back({moved.x, moved.y, moved.z});
    }
    Index label = 0;
    for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
      if (face.mNumIndices != 3) continue;  // a line or a point
      if (label == 0) label = label_of(name_of(mesh, node));
      raw.faces.push_back(corners_from(
          std::array{first + face.mIndices[0], first + face.mIndices[1], first + face.mIndices[2]}));
      raw.face_labels.push_back(label);
    }
    if (raw.faces.size() > max_facets || raw.vertices.size() > 6 * max_facets)
      refuse("mesh.file", "{} has over {} triangles, which is the limit. Export it with less detail.",
             file_.string(), max_facets);
  }

  Index label_of(const std::string& name) {
    const auto [entry, added] = labels_.try_emplace(name, labels_.size() + 1);
    if (added) raw.groups.surfaces.push_back({static_cast<int>(entry->second), name});
    return entry->second;
  }

  const aiScene& scene_;
  const Path& file_;
  bool has_materials_;
  std::map<std::string, Index> labels_;
};

}  // namespace

bool is_model_file(const Path& file) {
  return std::ranges::count(known_extensions, lower_case(file.extension().string())) > 0;
}

std::string model_extensions() { return join(known_extensions); }

RawMesh read_model_file(const Path& file) {
  const std::string extension = lower_case(file.extension().string());
  Assimp::Importer importer;
  importer.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION, true);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_USE_COLLADA_NAMES, true);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_AC_EVAL_SUBDIVISION, false);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_AC_SEPARATE_BFCULL, false);
  constexpr unsigned steps = aiProcess_Triangulate | aiProcess_ValidateDataStructure;
  // Assimp would lose an OBJ file's first line to a byte-order mark.
  const std::string text = extension == ".obj" ? read_text(file, "mesh.file", SIZE_MAX) : "";
  const aiScene* scene = text.empty() ? importer.ReadFile(file.string(), steps)
                                      : importer.ReadFileFromMemory(text.data(), text.size(), steps, "obj");
  if (scene == nullptr || scene->mRootNode == nullptr)
    refuse("mesh.file", "cannot read the model {}: {}. Export it again.", file.string(),
           trim(std::string(importer.GetErrorString()).substr(0, 300)));
  auto transform = static_cast<Transform>(scene->mRootNode->mTransformation);
  // Assimp turns these two so that y is up.
  if (extension == ".3ds" || extension == ".dxf")
    transform = Transform(1, 0, 0, 0, 0, 0, -1, 0, 0, 1, 0, 0, 0, 0, 0, 1) * transform;
  SceneReader reader(*scene, file, extension != ".dxf");
  reader.add_node(*scene->mRootNode, transform, 0);
  if (reader.raw.faces.empty())
    refuse("mesh.file", "{} has no faces. Export its surfaces as polygons.", file.string());
  return std::move(reader.raw);
}

}  // namespace dgwave
