record RuleKey(String region) {}
record Rule() {}
interface Payment {}
record CardPayment() implements Payment {}
record BankTransfer() implements Payment {}

tools.jackson.databind.ObjectMapper mapper;
