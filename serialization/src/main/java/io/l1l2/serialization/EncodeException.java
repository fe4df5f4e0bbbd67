package io.l1l2.serialization;

/** A value cannot be stored as it is. The message names the cause. */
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
