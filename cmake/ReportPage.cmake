# Joins the page of -XX:CodeCacheReport into one text, and makes a header of the halves around its data.
function(demi_embed_report_page)
  set(folder ${PROJECT_SOURCE_DIR}/runtime/tiering/inspection/page)
  file(GLOB parts CONFIGURE_DEPENDS ${folder}/*)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${parts})

  file(READ ${folder}/report.html page)
  foreach(part ${parts})
    get_filename_component(name ${part} NAME)
    file(READ ${part} text)
    string(REPLACE "<link rel=\"stylesheet\" href=\"${name}\">" "<style>\n${text}</style>" page "${page}")
    string(REPLACE "<script src=\"${name}\"></script>" "<script>\n${text}</script>" page "${page}")
  endforeach()
  string(REPLACE "REPORT_DATA" ")demi_page\";\ninline constexpr std::string_view kReportPageTail = R\"demi_page("
                 page "${page}")

  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/report_page.h @ONLY CONTENT [[
#pragma once
#include <string_view>
namespace demi {
inline constexpr std::string_view kReportPageHead = R"demi_page(@page@)demi_page";
}  // namespace demi
]])
  set_source_files_properties(runtime/tiering/inspection/report.cpp
                              PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/generated
                                         COMPILE_OPTIONS "${DEMI_FOR_SIZE}")
endfunction()

demi_embed_report_page()
