// Asks pparc for a sentence's arc features, from C++20 on a POSIX system. To try it:
//
//   c++ -std=c++20 pparc_client.cpp -o client
//   echo "She/PRON ate/VERB soup/NOUN with/ADP spoons/NOUN" | ./client pparc

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <iostream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

extern char** environ;

struct Word {
  std::string form, tag;
};

struct Feature {
  int dependent, head;  // words count from 1
  std::string name;
};

class PparcClient {
 public:
  // Starts pparc once. The command is {"pparc"}, or for instance {"python", "-m", "pparc"}.
  PparcClient(const char* model, std::vector<const char*> command) {
    command.insert(command.end(),
                   {"predict", "-", "--stream", "--threads=1", "--model", model, nullptr});
    int ends[2];  // a socket pair carries both directions, and can be written without SIGPIPE
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends)) throw std::runtime_error("no socket pair");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addclose(&actions, ends[0]);
    int failed = posix_spawnp(&process_, command[0], &actions, nullptr,
                              const_cast<char**>(command.data()), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (failed) {
      close(ends[0]);
      throw std::runtime_error("cannot start pparc");
    }
    channel_ = fdopen(ends[0], "r");
  }

  PparcClient(const PparcClient&) = delete;
  PparcClient& operator=(const PparcClient&) = delete;

  ~PparcClient() {
    shutdown(fileno(channel_), SHUT_WR);
    waitpid(process_, nullptr, 0);
    std::fclose(channel_);
  }

  // If pparc refuses the sentence, this throws std::invalid_argument, and may be called again.
  std::vector<Feature> features(const std::vector<Word>& words) {
    if (words.empty()) return {};
    std::string request;
    for (int number = 0; const Word& word : words) {
      std::string fields = word.form + "\t_\t" + word.tag;
      // A line break in a word would end the request early.
      std::ranges::replace_if(fields, [](char c) { return c == '\n' || c == '\r'; }, ' ');
      request += std::to_string(++number) + "\t" + fields + "\t_\t_\t_\t_\t_\t_\n";
    }
    write(request + "\n");

    const std::string error_key = "# error = ", features_key = "PPFeatures=";
    std::vector<Feature> found;
    for (std::string line; !(line = read_line()).empty();) {
      if (line.starts_with(error_key)) {
        read_line();
        throw std::invalid_argument(line.substr(error_key.size()));
      }
      size_t start = line.find(features_key, line.rfind('\t'));
      if (start == line.npos) continue;
      std::istringstream items(line.substr(start + features_key.size()));
      for (std::string item; std::getline(items, item, ',');)
        found.push_back({std::stoi(line), std::stoi(item), item.substr(item.find(':') + 1)});
    }
    return found;
  }

 private:
  void write(std::string_view text) {
    while (!text.empty()) {
      ssize_t sent = send(fileno(channel_), text.data(), text.size(), MSG_NOSIGNAL);
      if (sent < 0) throw std::runtime_error("pparc has stopped");
      text.remove_prefix(sent);
    }
  }

  std::string read_line() {
    std::string line;
    for (int c; (c = std::getc(channel_)) != '\n'; line += char(c))
      if (c == EOF) throw std::runtime_error("pparc has stopped");
    return line;
  }

  pid_t process_;
  std::FILE* channel_;
};

// Reads a sentence of word/TAG pairs from each line, and prints its features on one.
int main(int argc, char** argv) {
  PparcClient pparc("fast", {argv + 1, argv + argc});
  for (std::string line; std::getline(std::cin, line); std::cout << std::endl) {
    std::vector<Word> words;
    std::istringstream pairs(line);
    for (std::string pair; std::getline(pairs, pair, ' ');)
      words.push_back({pair.substr(0, pair.rfind('/')), pair.substr(pair.rfind('/') + 1)});
    try {
      for (const char* gap = ""; const Feature& f : pparc.features(words)) {
        std::cout << gap << f.dependent << ':' << f.head << ':' << f.name;
        gap = " ";
      }
    } catch (const std::invalid_argument& refusal) {
      std::cout << "refused: " << refusal.what();
    }
  }
}
