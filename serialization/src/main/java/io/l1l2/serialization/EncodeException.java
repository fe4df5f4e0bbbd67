package io.l1l2.serialization;

/**
 * A value cannot be stored as it is. The message names the cause.
 *
 * <p>The default codec refuses a value that is past a limit, or that holds:
 *
 * <ul>
 *   <li>a class that is not allowed;
 *   <li>a JDK object that is not {@code Serializable}, such as a thread or a stream;
 *   <li>a lambda or an inner class's instance that is neither {@code Serializable} nor a constant;
 *   <li>a cycle through a record, or one that would make two elements of a set equal while it is
 *       read.
 * </ul>
 */
public final class EncodeException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Creates an exception whose message says what is wrong with the value. */
  public EncodeException(String message) {
    super(message);
  }

  /** Creates an exception for the failure of a codec. */
  public EncodeException(String message, Throwable cause) {
    super(message, cause);
  }
}
