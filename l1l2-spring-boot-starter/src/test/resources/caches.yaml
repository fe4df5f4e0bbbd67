l1l2:
  defaults:
    local-maximum-size: 500
  caches:
    users:
      ttl: 2m
    tenantConfig:
      max-value-bytes: 1MB
    "[a:b]":
      ttl: 3s
    flags:
      ttl: 1h
