AsyncTieredCache<String, String> cacheOnA;
TieredCache<String, String> cacheOnB;
