record Product() {}

TieredCache<Long, Product> products;
List<Long> bestSellerIds;
Loader<String, String> geocoder;
