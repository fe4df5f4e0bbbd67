List<String> keys;
