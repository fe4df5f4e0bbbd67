INSERT INTO flags VALUES ('new-checkout', false), ('maintenance', false), ('dark-mode', true);
INSERT INTO plans VALUES ('free'), ('pro');
INSERT INTO tenants VALUES ('acme', 'Acme Ltd', 'free'), ('globex', 'Globex Inc', 'free');
INSERT INTO plan_settings VALUES
  ('free', 'max-users', '5'), ('free', 'support', 'forum'),
  ('pro', 'max-users', '500'), ('pro', 'support', 'phone');
INSERT INTO tenant_settings VALUES ('acme', 'theme', 'teal');
