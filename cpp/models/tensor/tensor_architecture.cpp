#include "models/tensor/tensor_architecture.hpp"

namespace pparc {
namespace {

constexpr Index kPPsOfATypeAtOnce = 240;
constexpr Index kTypesAtOnce = 12;  // bounds the memory for M

}  // namespace

PrepositionTypes::PrepositionTypes(Indices of_phrase, Matrix vectors, Matrix offsets)
    : of_phrase(std::move(of_phrase)),
      vectors(std::move(vectors)),
      offsets(std::move(offsets)),
      places_(this->vectors.rows()) {
  Indices order = range(0, std::ssize(places_));
  sort_descending(order, [this](int32_t type) {
    Index length = this->vectors.cols();
    while (length > 0 && this->vectors(type, length - 1) == 0) --length;
    return -length;
  });
  for (int32_t place = 0; const int32_t type : order) places_[type] = place++;
}

std::vector<Indices> PrepositionTypes::group(Examples examples) const {
  std::vector<Indices> groups(vectors.rows());
  for (const int32_t example : examples) groups[places_[of_phrase[example]]].push_back(example);
  std::erase_if(groups, [](const Indices& group) { return group.empty(); });
  return groups;
}

TensorArchitecture::TensorArchitecture(Shape shape) : shape_(shape) {
  const Index columns = shape.n_positions * shape.head_width;
  weights_ = layout_.sharded("weights", shape.preposition_width * shape.object_width,
                             shape.rank > 0 ? shape.rank : columns, shape.object_width);
  right_ = layout_.matrix("right", columns, shape.rank);
  shifts_ = layout_.table("shifts", shape.n_relearned, shape.dim);
}

void TensorArchitecture::write_objects(const PPBatch& phrases, const PrepositionTypes& types,
                                       Examples examples, Parameters parameters,
                                       DropoutMask dropout, Dense objects) const {
  const Index width = shape_.object_width, first_bit = width - 1 - phrases.object_bits.width;
  for (Index i = 0; i < objects.rows(); ++i) {
    const int32_t phrase = examples[i];
    float* object = row_of(objects, i);
    const Index coming = std::min(i + WordInputs::kPrefetchDistance, objects.rows() - 1);
    phrases.words.prefetch(phrases.objects[examples[coming]]);
    phrases.words.write(phrases.objects[phrase], parameters, shifts_, object);
    std::fill(object + shape_.dim, object + first_bit, 0.f);
    phrases.object_bits.write(phrase, object + first_bit);
    dropout.apply(object, width - 1, i * width);
    object[width - 1] = 1;
    simd::add(object, &types.offsets(types.of_phrase[phrase], 0), width);
  }
}

void TensorArchitecture::write_head(const PPBatch& phrases, Index candidate, Parameters parameters,
                                    float* head) const {
  phrases.words.write(phrases.heads[candidate], parameters, shifts_, head);
  phrases.head_bits.write(candidate, head + shape_.dim);
  head[shape_.head_width - 1] = 1;
}

void TensorArchitecture::score_type(const PPBatch& phrases, const PrepositionTypes& types,
                                    Examples examples, ConstDense matrix, Parameters parameters,
                                    Scratch& scratch, float* scores) const {
  const Index width = shape_.head_width, rank = shape_.rank, count = std::ssize(examples);
  const CandidateRows batch(phrases, examples, shape_.n_positions);
  const Dense objects = scratch.take(count, shape_.object_width);
  write_objects(phrases, types, examples, parameters, {}, objects);
  // With factors, both sides go down to `rank` numbers, and meet there.
  Dense reduced = scratch.take(count, rank);
  if (rank > 0) multiply(objects, matrix.leftCols(rank), reduced);

  Index most = 0;
  for (Index p = 0; p < shape_.n_positions; ++p) most = std::max(most, batch.count(p));
  const Dense heads = scratch.take(most, round_up(width, kCacheLine));
  const Dense own = scratch.take(most, round_up(objects.cols(), kCacheLine));
  Dense projected = scratch.take(most, matrix.cols());
  for (Index position = 0; position < shape_.n_positions; ++position) {
    const Index first = batch.starts[position], rows = batch.count(position);
    for (Index i = 0; i < rows; ++i) {
      batch.prefetch_ahead(phrases, first + i);
      write_head(phrases, batch.candidates[first + i], parameters, row_of(heads, i));
      if (rank > 0) continue;
      std::copy_n(row_of(objects, batch.owners[first + i]), objects.cols(), row_of(own, i));
    }
    if (rank > 0) {
      multiply(heads.topLeftCorner(rows, width),
               parameters[right_].middleRows(position * width, width),
               projected.topLeftCorner(rows, rank));
    } else {
      multiply(own.topLeftCorner(rows, objects.cols()),
               matrix.block(position * objects.cols(), 0, objects.cols(), width),
               projected.topLeftCorner(rows, width));
    }
    for (Index i = 0; i < rows; ++i) {
      const float* other = rank > 0 ? row_of(reduced, batch.owners[first + i]) : row_of(heads, i);
      scores[batch.candidates[first + i]] =
          simd::dot(row_of(projected, i), other, rank > 0 ? rank : width);
    }
  }
}

void TensorArchitecture::score(const PPBatch& phrases, const PrepositionTypes& types,
                               Parameters parameters, float* scores, int threads,
                               const Poll& poll) const {
  const std::vector<Indices> groups = types.group(range(0, phrases.size()));
  // With factors, all positions share one M.
  const Index n_blocks = shape_.rank > 0 ? 1 : shape_.n_positions, cols = weights_.cols / n_blocks;
  const Index rows = shape_.object_width, stride = round_up(cols, kCacheLine);
  std::vector<Scratch> scratches(threads);
  Scratch shared;
  for (Index first = 0; first < std::ssize(groups); first += kTypesAtOnce, shared.reset()) {
    const Index count = std::min(kTypesAtOnce, std::ssize(groups) - first);
    const Dense vectors = shared.take(count, shape_.preposition_width);
    const Dense matrices = shared.take(count, n_blocks * rows * stride);
    std::vector<std::pair<Index, Examples>> jobs;
    for (Index g = 0; g < count; ++g) {
      Examples left = groups[first + g];
      std::copy_n(&types.vectors(types.of_phrase[left[0]], 0), vectors.cols(), row_of(vectors, g));
      for (; !left.empty(); left = left.subspan(jobs.back().second.size())) {
        jobs.emplace_back(g, left.first(std::min(kPPsOfATypeAtOnce, std::ssize(left))));
      }
    }
    const Contraction contraction({vectors.data(), count, vectors.cols()}, rows, cols);
    for (Index block = 0; block < n_blocks; ++block) {
      contraction.forward(slices(parameters[weights_].data(), 0, block * cols),
                          {row_of(matrices, 0) + block * rows * stride, matrices.cols(), stride});
    }
    parallel_for(std::ssize(jobs), 1, threads, poll, [&](int thread, Index job, Index) {
      const auto [g, examples] = jobs[job];
      scratches[thread].reset();
      score_type(phrases, types, examples, {row_of(matrices, g), n_blocks * rows, stride},
                 parameters, scratches[thread], scores);
    });
  }
}

}  // namespace pparc
