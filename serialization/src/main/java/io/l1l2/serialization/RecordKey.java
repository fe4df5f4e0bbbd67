package io.l1l2.serialization;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** The text of a record key: its components, escaped and joined by colons. */
final class RecordKey {
  private static final String NULL = "\\N";

  private final List<Field> fields;
  private final List<TextKeyCodec> codecs = new ArrayList<>();
  private final Constructor<?> constructor;

  RecordKey(Class<?> type, String path, List<Class<?>> enclosing) {
    if (enclosing.contains(type)) {
      throw TextKeyCodec.refuse(path, type.getName() + " contains itself");
    }
    try {
      // The equals that the compiler writes is final. Another could call two texts the same key,
      // and invalidating one would leave the other in Redis.
      if (!Modifier.isFinal(type.getMethod("equals", Object.class).getModifiers())) {
        throw TextKeyCodec.refuse(
            path, type.getName() + " overrides equals, so equal keys could differ in text");
      }
      RecordMembers members = RecordMembers.of(type);
      fields = members.fields();
      constructor = members.constructor();
    } catch (ReflectiveOperationException | InaccessibleObjectException e) {
      throw TextKeyCodec.refuse(path, e.toString());
    }
    List<Class<?>> inside = new ArrayList<>(enclosing);
    inside.add(type);
    for (Field field : fields) {
      codecs.add(TextKeyCodec.of(field.getType(), path + "." + field.getName(), inside));
    }
  }

  String print(Object key) {
    StringJoiner text = new StringJoiner(":");
    try {
      for (int i = 0; i < fields.size(); i++) {
        Object component = fields.get(i).get(key);
        text.add(
            component == null
                ? NULL
                : codecs.get(i).encode(component).replace("\\", "\\\\").replace(":", "\\:"));
      }
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
    return text.toString();
  }

  /** Lenient: the caller refuses text that differs from what the result prints. */
  Object parse(String text) {
    @Nullable Object[] components = new Object[codecs.size()];
    int at = 0;
    for (int i = 0; i < components.length; i++, at++) {
      if (text.startsWith(NULL, at)) {
        at += NULL.length();
        continue;
      }
      StringBuilder component = new StringBuilder();
      while (at < text.length() && text.charAt(at) != ':') {
        if (text.charAt(at) == '\\') {
          at++;
        }
        component.append(text.charAt(at++));
      }
      components[i] = codecs.get(i).decode(component.toString());
    }
    try {
      return constructor.newInstance(components);
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException("its constructor failed with " + e.getCause(), e);
    }
  }
}
