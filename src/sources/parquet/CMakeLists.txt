find_package(Arrow REQUIRED)
find_package(hwy REQUIRED)
find_package(Parquet REQUIRED)
firesteel_layer(parquet MODULE LINKS Parquet::parquet_shared Arrow::arrow_shared hwy::hwy)
