# All that builds, tests and runs dgwave, for machines where you are not root. See docs/install.md.
# CUDA is left to the site's module, which matches its driver.
name: dgwave
channels: [conda-forge, nodefaults]
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake
  - ninja
  - assimp
  - cli11
  - eigen
  - fmt
  - geotiff
  - gmsh
  - hdf5=*=mpi_openmpi_*
  - libnetcdf
  - libsndfile
  - metis
  - muparser
  - nlohmann_json
  - openmpi
  - proj
  - vtk-base
  - xxhash
  - yaml-cpp
  # The Python package, and `dgwave report`.
  - python>=3.10
  - pip
  - h5py
  - lz4
  - matplotlib-base
  - xarray
  - obspy
  # The tests.
  - gtest
  - jsonschema
  - pyproj
  - pytest
  - pytest-xdist
  - pyyaml
  - scipy
  - tifffile
  - pip: [segyio]
