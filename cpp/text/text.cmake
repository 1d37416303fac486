# The object library `pparc_text`, which needs only the standard library.
add_part(pparc_text "${small_flags}" text)

# The word lists, as the bytes of one array. lexicon.cpp reads them.
set(word_lists python/pparc/text/english_words.txt cpp/text/tables/learnt_lexicon.txt
               cpp/text/tables/lexicon.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${word_lists})
set(word_bytes "")
foreach(path IN LISTS word_lists)
  file(READ ${path} digits HEX)
  string(APPEND word_bytes ${digits} 0a)
endforeach()
string(REGEX REPLACE ".." "0x\\0," word_bytes ${word_bytes})
file(CONFIGURE OUTPUT generated/word_lists.inc CONTENT "@word_bytes@" @ONLY)
target_include_directories(pparc_text PRIVATE ${PROJECT_BINARY_DIR}/generated)
