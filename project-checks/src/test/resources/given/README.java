record Tenant() {}
interface Tenants { Tenant find(String id); }

Tenants repository;
