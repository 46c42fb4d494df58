# Everything here comes from environment.yml.
find_package(Threads REQUIRED)
foreach(package
    absl AdbcDriverManager Arrow FastFloat fmt google_cloud_cpp_bigquery google_cloud_cpp_oauth2
    google_cloud_cpp_pubsub gRPC
    httplib hwy mimalloc nlohmann_json Parquet re2 simdjson SQLiteCpp utf8proc yaml-cpp)
  find_package(${package} CONFIG REQUIRED)
endforeach()
find_package(CURL REQUIRED)
find_package(LibXml2 REQUIRED)
find_library(JOIST_ICONV_LIBRARY iconv REQUIRED)
add_library(joist_iconv INTERFACE IMPORTED)
target_link_libraries(joist_iconv INTERFACE ${JOIST_ICONV_LIBRARY})
find_package(OpenSSL REQUIRED)

# These come with no CMake package.
find_library(JOIST_RDKAFKA_LIBRARY rdkafka REQUIRED)
add_library(joist_rdkafka INTERFACE IMPORTED)
target_link_libraries(joist_rdkafka INTERFACE ${JOIST_RDKAFKA_LIBRARY})
find_path(JOIST_BOOST_INCLUDE_DIR boost/pfr.hpp REQUIRED)
add_library(joist_boost_pfr INTERFACE IMPORTED)
target_include_directories(joist_boost_pfr INTERFACE ${JOIST_BOOST_INCLUDE_DIR})
