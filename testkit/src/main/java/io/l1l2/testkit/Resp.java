package io.l1l2.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Converts between RESP frames and Java values. */
final class Resp {
  private Resp() {}

  static byte[] encode(byte[]... command) {
    var out = new ByteArrayOutputStream();
    out.writeBytes(("*" + command.length + "\r\n").getBytes(UTF_8));
    for (byte[] argument : command) {
      out.writeBytes(("$" + argument.length + "\r\n").getBytes(UTF_8));
      out.writeBytes(argument);
      out.writeBytes(new byte[] {'\r', '\n'});
    }
    return out.toByteArray();
  }

  /** Decodes as {@link RedisConnection#callBinary} describes, but returns errors as values. */
  static @Nullable Object decode(byte[] frame) {
    return decode(ByteBuffer.wrap(frame));
  }

  private static @Nullable Object decode(ByteBuffer in) {
    byte type = in.get();
    int from = in.position();
    int length = 0;
    while (in.get() != '\n') {
      length++;
    }
    String line = new String(in.array(), in.arrayOffset() + from, length - 1, UTF_8);
    return switch (type) {
      case '-' -> new RedisConnection.ErrorReplyException(line);
      case ':' -> Long.valueOf(line);
      case '_' -> null;
      case '$', '=', '!' -> bytes(in, Integer.parseInt(line));
      case '*', '~', '>' -> list(in, Integer.parseInt(line));
      case '%' -> list(in, 2 * Integer.parseInt(line));
      default -> line;
    };
  }

  /** Turns every byte array in a decoded value into a string. */
  static @Nullable Object asText(@Nullable Object value) {
    if (value instanceof byte[] bytes) {
      return new String(bytes, UTF_8);
    }
    return value instanceof List<?> list ? list.stream().map(Resp::asText).toList() : value;
  }

  private static byte @Nullable [] bytes(ByteBuffer in, int size) {
    if (size < 0) {
      return null;
    }
    byte[] bytes = new byte[size];
    in.get(bytes).position(in.position() + 2);
    return bytes;
  }

  private static @Nullable List<@Nullable Object> list(ByteBuffer in, int size) {
    if (size < 0) {
      return null;
    }
    List<@Nullable Object> values = new ArrayList<>(size);
    for (int i = 0; i < size; i++) {
      values.add(decode(in));
    }
    return values;
  }
}
