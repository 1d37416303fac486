#include "runtime/file/model_file.hpp"

#include <cerrno>
#include <fstream>
#include <sstream>

#include "runtime/file/safetensors.hpp"
#include "runtime/file/sha256.hpp"

namespace pparc::runtime {
namespace {

constexpr int kFormatVersion = 2;
constexpr size_t kChecksumDigits = 64;
constexpr const char* kUseInfoPath = "open the path that `pparc info` shows for this file";
constexpr const char* kUseStream =
    "use a bundled model, or run this one with `pparc predict --stream`";

// A build for fuzzing skips the checksum, since no mutated file would pass it.
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
constexpr bool kTrustsChecksum = true;
#else
constexpr bool kTrustsChecksum = false;
#endif

[[noreturn]] void refuse_file(const std::string& finding, const char* remedy) {
  throw ModelFileError(finding + "; " + remedy);
}

[[noreturn]] void refuse_damaged(const std::string& cause) {
  refuse_file("not a pparc model, or one that is truncated or altered (" + cause + ")",
              "copy or train it again");
}

void check_start(std::string_view start, uint64_t size) {
  if (Safetensors::can_start_with(start, size)) return;
  for (const std::string_view magic : {"\x1f\x8b", "BZh",
                                       "\xfd"
                                       "7zXZ"}) {
    if (start.starts_with(magic)) refuse_file("the file is compressed", "decompress it first");
  }
  refuse_damaged("it does not start with a whole header");
}

std::string checksum_of(std::string_view header, const Safetensors& file, bool is_plain) {
  Sha256 hash(is_plain);
  hash.add(header);
  for (const auto& [name, array] : file.arrays) {
    std::string shape;  // as Python prints a tuple
    for (const int64_t length : array.shape) {
      shape.append(shape.empty() ? "" : ", ").append(std::to_string(length));
    }
    hash.add(name);
    hash.add(numpy_type(array.type));
    hash.add("(");
    hash.add(shape.append(array.shape.size() == 1 ? ",)" : ")"));
    hash.add({reinterpret_cast<const char*>(array.bytes.data()), array.bytes.size()});
  }
  return hash.finish();
}

// The metadata has a version, a checksum and a header, with spaces between them.
Json checked_header(const Safetensors& file, bool is_plain) {
  const std::string_view label = file.metadata["pparc"].text;
  const size_t space = label.find(' ');
  if (space == label.npos) refuse_damaged("it is another program's safetensors file");
  const int64_t version = Json::parse(label.substr(0, space)).count();
  if (version > kFormatVersion) {
    refuse_file("model format " + std::to_string(version) + " is newer than this library's",
                "upgrade libpparc");
  }
  const std::string_view header = label.substr(std::min(space + kChecksumDigits + 2, label.size()));
  if (!kTrustsChecksum &&
      label.substr(space + 1, kChecksumDigits) != checksum_of(header, file, is_plain)) {
    refuse_damaged("its checksum does not match");
  }
  Json parsed = Json::parse(header);
  if (version < kFormatVersion) {
    const std::string kind = parsed["$kind"].text.substr(0, 40);
    refuse_file("the library cannot run this \"" + kind + "\" model of pparc 0.1",
                kind == "transformer" || kind == "changes" ? kUseInfoPath : kUseStream);
  }
  return parsed;
}

// In the files of pparc 0.2, a recurrent network is nested one level deeper.
const Json& network_of(const Json& model) {
  return model["network"].items.empty() ? model["ranker"]["network"] : model["network"];
}

// The part that is the file's PP model, if the runtime can run it.
const Json& runnable_model(const Json& header) {
  const auto part_at = [&](const Json& value) {
    const bool is_part = value.items.size() == 1 && value.items[0].key == "$part";
    return is_part ? &header["parts"][value.items[0].text] : nullptr;
  };
  const Json* found = part_at(header["content"]);
  if (!found) refuse_file("this is a checkpoint, not a model", "finish its training");
  for (const Json& hook : (*found)["hooks"].items) {
    if (const Json* const part = part_at(hook); part && part_at((*part)["model"])) {
      found = part;
      break;
    }
  }
  const Json* const inner = part_at((*found)["model"]);
  const Json& model = inner ? *inner : *found;

  const std::string kind = model["$kind"].text.substr(0, 40);
  if (kind == "changes") {
    refuse_file("the file holds only corrections to a bundled model", kUseInfoPath);
  }
  if (part_at(model["changes"])) {
    refuse_file("the file holds only changes to a pretrained encoder", kUseInfoPath);
  }
  if (!model["ranker"]["output_layers"].items.empty()) {
    refuse_file("this transformer is in the form of pparc 0.2", kUseInfoPath);
  }
  if (network_of(model).items.empty() || part_at(model["tagger"])) {
    refuse_file("the library runs only analysers, and this \"" + kind +
                    "\" model is none or needs a tagger",
                kUseStream);
  }
  return model;
}

DecodingOptions decoding_options(const Json& model, const Safetensors& file) {
  DecodingOptions options;
  const auto weights = file.arrays.find(model["calibration"]["$array"].text);
  const bool has_weights = weights != file.arrays.end() && weights->second.type == "F64" &&
                           weights->second.bytes.size() <= sizeof options.calibration;
  if (has_weights) {
    std::ranges::copy(weights->second.bytes, reinterpret_cast<std::byte*>(&options.calibration));
  }
  double threshold = 0;
  std::istringstream text(model["pp_threshold"].text);
  text.imbue(std::locale::classic());
  const auto is_moderate = [](double value) { return std::abs(value) < 1e6; };
  if (!has_weights || !std::ranges::all_of(options.calibration, is_moderate) ||
      !(text >> threshold) || !is_moderate(threshold)) {
    throw std::invalid_argument("its calibration or its threshold is missing");
  }
  options.threshold = static_cast<float>(threshold);
  return options;
}

}  // namespace

std::string read_model_bytes(const std::filesystem::path& path) {
  std::error_code error;
  const uintmax_t size = std::filesystem::file_size(path, error);
  std::ifstream file;
  if (!error) file.open(path, std::ios::binary);
  if (!file.is_open()) {
    if (!error) error.assign(errno, std::generic_category());
    refuse_file("cannot read the model (" + error.message() + ")",
                "give the path of a file, such as the one that `pparc info fast` shows");
  }
  std::string bytes(Safetensors::kStartBytes, '\0');
  file.read(bytes.data(), std::ssize(bytes));
  check_start(bytes, size);
  bytes.resize(size);
  if (!file.seekg(0).read(bytes.data(), std::ssize(bytes))) refuse_damaged("it ends early");
  return bytes;
}

StoredModel::StoredModel(std::string file, const Kernels& kernels) : file_(std::move(file)) {
  check_start(file_, file_.size());
  try {
    const Safetensors stored(file_);
    const Json header = checked_header(stored, &kernels == &kPlainKernels);
    const Json& model = runnable_model(header);
    NamedArrays arrays;
    for (const Json& reference : network_of(model).items) {
      const auto array = stored.arrays.find(reference["$array"].text);
      if (array != stored.arrays.end()) arrays.add(reference.key, array->second);
    }
    network_.emplace(arrays, kernels);
    options_ = decoding_options(model, stored);
    has_tokenizer_ = !model["tokenizers"].items.empty();
  } catch (const std::invalid_argument& damage) {
    refuse_damaged(damage.what());
  }
}

}  // namespace pparc::runtime
