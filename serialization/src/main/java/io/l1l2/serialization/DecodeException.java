package io.l1l2.serialization;

/** Bytes are not a value of the expected schema. The message names the cause. */
public final class DecodeException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Creates an exception whose message says what is wrong with the bytes. */
  public DecodeException(String message) {
    super(message);
  }

  /** Creates an exception for the failure of a codec. */
  public DecodeException(String message, Throwable cause) {
    super(message, cause);
  }
}
