-- Every change writes its invalidation to the outbox in the same transaction, whoever makes it.

-- A row has an old and a new key. One is null for an insert or a delete, and mostly they are equal.
CREATE FUNCTION invalidate_keys(cache text, VARIADIC keys text[]) RETURNS void LANGUAGE sql AS $$
  INSERT INTO l1l2_outbox (namespace, cache_name, cache_key)
  SELECT DISTINCT 'tenant-service', cache, key FROM unnest(keys) AS key WHERE key IS NOT NULL;
$$;

CREATE FUNCTION flag_changed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  PERFORM invalidate_keys('flags', OLD.name, NEW.name);
  RETURN NULL;
END $$;

CREATE FUNCTION setting_changed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  PERFORM invalidate_keys('settings', OLD.tenant || '/' || OLD.name, NEW.tenant || '/' || NEW.name);
  RETURN NULL;
END $$;

-- Any of a tenant's settings may come from its plan. One tag invalidates them all.
CREATE FUNCTION tenant_changed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  PERFORM invalidate_keys('tenants', OLD.id, NEW.id);
  INSERT INTO l1l2_outbox (namespace, tag)
  SELECT DISTINCT 'tenant-service', 'tenant:' || id
  FROM (VALUES (OLD.id), (NEW.id)) AS ids (id) WHERE id IS NOT NULL;
  RETURN NULL;
END $$;

-- Clears the caches that the trigger's arguments name.
CREATE FUNCTION clear_caches() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO l1l2_outbox (namespace, cache_name) SELECT 'tenant-service', unnest(TG_ARGV);
  RETURN NULL;
END $$;

CREATE TRIGGER invalidate AFTER INSERT OR UPDATE OR DELETE ON flags
  FOR EACH ROW EXECUTE FUNCTION flag_changed();
CREATE TRIGGER invalidate AFTER INSERT OR UPDATE OR DELETE ON tenant_settings
  FOR EACH ROW EXECUTE FUNCTION setting_changed();
CREATE TRIGGER invalidate AFTER INSERT OR UPDATE OR DELETE ON tenants
  FOR EACH ROW EXECUTE FUNCTION tenant_changed();

CREATE TRIGGER clear AFTER INSERT OR UPDATE OR DELETE OR TRUNCATE ON plan_settings
  EXECUTE FUNCTION clear_caches('settings');
CREATE TRIGGER clear AFTER TRUNCATE ON flags EXECUTE FUNCTION clear_caches('flags');
CREATE TRIGGER clear AFTER TRUNCATE ON tenant_settings EXECUTE FUNCTION clear_caches('settings');
CREATE TRIGGER clear AFTER TRUNCATE ON tenants EXECUTE FUNCTION clear_caches('tenants', 'settings');
