Outbox outbox;
