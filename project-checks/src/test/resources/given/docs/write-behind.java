interface Visits {
  Long findLastSeen(String tenant);
  void saveLastSeen(List<Write<String, Long>> batch);
}

Visits repository;
WriteBehindCache<String, Long> lastSeen;
