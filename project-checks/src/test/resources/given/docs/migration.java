record User() {}
interface Users { User find(long id); }

Users repository;
RedissonClient redisson;
