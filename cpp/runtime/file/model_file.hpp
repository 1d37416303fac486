// The network in a file that pparc/base/modelfile.py wrote; docs/formats.md describes it.
#pragma once

#include <filesystem>
#include <optional>
#include <stdexcept>

#include "runtime/network.hpp"

namespace pparc::runtime {

// The message has a finding and a remedy.
struct ModelFileError : std::runtime_error {
  using runtime_error::runtime_error;
};

// Throws `ModelFileError`. A file that cannot be a model is refused before it is read.
std::string read_model_bytes(const std::filesystem::path& path);

class StoredModel {
 public:
  // Takes a whole file: a model, or a hook or parser that holds one. Throws `ModelFileError`.
  StoredModel(std::string file, const Kernels& kernels);

  // It cannot be copied, since the network points into the file's bytes.
  StoredModel(const StoredModel&) = delete;
  StoredModel& operator=(const StoredModel&) = delete;

  const Network& network() const { return *network_; }
  const DecodingOptions& options() const { return options_; }

  // Whether the model has its own learnt tokeniser, which replaces the English rules.
  bool has_tokenizer() const { return has_tokenizer_; }

 private:
  std::string file_;
  std::optional<Network> network_;
  DecodingOptions options_;
  bool has_tokenizer_;
};

}  // namespace pparc::runtime
