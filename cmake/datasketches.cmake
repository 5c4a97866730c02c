# firesteel_use_datasketches(source...)
#
# Gives these sources the headers of Apache DataSketches. conda-forge does not package them, so pip fetches Apache's
# Python source package, which holds them. They lie in the cache folder, where ccache sees one path for all checkouts.
function(firesteel_use_datasketches)
  set(version 4.1.0)
  set(sha256 6a57e4d1e93ccf1035604e3d9181dbe490281673833ce5be477c197b1195c840)

  set(cache ${PROJECT_BINARY_DIR})
  if(DEFINED ENV{FIRESTEEL_CACHE})
    set(cache $ENV{FIRESTEEL_CACHE})
  endif()
  set(folder ${cache}/datasketches-${version})

  file(LOCK ${folder}.lock GUARD FUNCTION)
  if(NOT EXISTS ${folder})
    set(download ${folder}.download)
    file(WRITE ${download}/requirements.txt "datasketches==${version} --hash=sha256:${sha256}\n")
    execute_process(COMMAND python -m pip download --quiet --no-deps --no-binary datasketches --no-build-isolation
                            --requirement requirements.txt
                    WORKING_DIRECTORY ${download} COMMAND_ERROR_IS_FATAL ANY)
    file(ARCHIVE_EXTRACT INPUT ${download}/datasketches-${version}.tar.gz DESTINATION ${download})
    file(RENAME ${download}/datasketches-${version} ${folder})
    file(REMOVE_RECURSE ${download})
  endif()

  foreach(part common fi hll kll theta)
    set_property(SOURCE ${ARGN} APPEND PROPERTY COMPILE_OPTIONS -isystem${folder}/${part}/include)
  endforeach()
endfunction()
