record TenantConfig() {}

TieredCaches caches;
TieredCache<String, String> cache;
TieredCache<String, TenantConfig> configs;
Loader<String, String> loader;
TenantConfig config;
DataSource dataSource;
MeterRegistry registry;

interface Repository {
  TenantConfig find(String id);
  TenantConfig save(TenantConfig config);
  void save(String id, TenantConfig config);
  void update(Connection connection, TenantConfig config) throws SQLException;
}

Repository repository;
