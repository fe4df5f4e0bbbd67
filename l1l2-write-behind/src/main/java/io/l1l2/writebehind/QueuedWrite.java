package io.l1l2.writebehind;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * A write as {@code queue.lua} stores it.
 *
 * @param schema the value's fingerprint, which is empty for a delete
 */
@SuppressWarnings("ArrayRecordComponent")
record QueuedWrite(
    String subject,
    long version,
    int round,
    int attempts,
    String error,
    String schema,
    byte[] value) {

  /** The part of a stored write that the accepting node supplies. */
  static byte[] body(String schema, byte[] value) {
    byte[] head = (schema + "\n").getBytes(UTF_8);
    return ByteBuffer.allocate(head.length + value.length).put(head).put(value).array();
  }

  /** Reads a stored write. */
  static QueuedWrite parse(String subject, ByteBuffer in) {
    String[] head = line(in).split("\t", -1);
    byte[] value = new byte[in.remaining()];
    in.get(value);
    if (head.length != 6 || !head[0].equals("1")) {
      throw new IllegalStateException("The queued write of " + subject + " has an unknown format");
    }
    return new QueuedWrite(
        subject,
        Long.parseLong(head[1]),
        Integer.parseInt(head[2]),
        Integer.parseInt(head[3]),
        head[4],
        head[5],
        value);
  }

  /** Reads the list of writes that makes up the rest of a reply. */
  static List<QueuedWrite> parseAll(ByteBuffer in) {
    List<QueuedWrite> writes = new ArrayList<>();
    while (in.hasRemaining()) {
      String[] head = line(in).split("\t", -1);
      byte[] stored = new byte[Integer.parseInt(head[1])];
      in.get(stored);
      writes.add(parse(head[0], ByteBuffer.wrap(stored)));
    }
    return writes;
  }

  static String line(ByteBuffer in) {
    int start = in.position();
    int length = 0;
    while (in.hasRemaining() && in.get() != '\n') {
      length++;
    }
    return new String(in.array(), in.arrayOffset() + start, length, UTF_8);
  }

  /** Whether it is queued again only in case a deposed worker has undone it. */
  boolean isRepair() {
    return round % 2 == 1;
  }

  /** This write's line in the report to {@code settle}. */
  String report(String outcome, String failure) {
    return String.join(
            "\t", subject, Long.toString(version), Integer.toString(round), outcome, failure)
        + "\n";
  }
}
