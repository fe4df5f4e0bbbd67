record Rollout(int percent) {}

Loader<String, Boolean> flagLoader;
Loader<String, String> planOf;
Loader<String, String> parentOf;
Loader<String, Map<String, String>> ownSettings;
TieredCache<String, String> patterns;
TieredCache<String, Map<String, Rollout>> rollouts;
