record Product() {}
record Account(long version) {}
interface Table<V> { V find(String id); }

Table<Product> catalog;
Table<Account> ledger;
Account account;
