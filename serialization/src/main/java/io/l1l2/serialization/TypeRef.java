package io.l1l2.serialization;

import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.Arrays;

/** Names a generic type: {@code new TypeRef<List<Rule>>() {}}. */
public abstract class TypeRef<T> {
  private final Type type;

  /**
   * Captures the type argument of the subclass.
   *
   * @throws IllegalArgumentException if there is none, or it holds a type variable, whose value is
   *     not known at run time
   */
  protected TypeRef() {
    if (!(getClass().getGenericSuperclass() instanceof ParameterizedType parent)
        || parent.getRawType() != TypeRef.class) {
      throw new IllegalArgumentException(
          "A TypeRef needs a type argument, as in new TypeRef<List<String>>() {}");
    }
    type = parent.getActualTypeArguments()[0];
    refuseVariables(type);
  }

  /** Returns the type. */
  public final Type type() {
    return type;
  }

  private void refuseVariables(Type part) {
    if (part instanceof TypeVariable<?>) {
      throw new IllegalArgumentException(
          "TypeRef<" + this + "> holds the type variable " + part + "; name a class in its place");
    } else if (part instanceof ParameterizedType generic) {
      Arrays.stream(generic.getActualTypeArguments()).forEach(this::refuseVariables);
    } else if (part instanceof WildcardType wildcard) {
      refuseVariables(wildcard.getUpperBounds()[0]);
    } else if (part instanceof GenericArrayType array) {
      refuseVariables(array.getGenericComponentType());
    }
  }

  @Override
  public final String toString() {
    return type.getTypeName();
  }
}
