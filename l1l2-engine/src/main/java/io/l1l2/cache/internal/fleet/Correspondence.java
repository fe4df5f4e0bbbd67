package io.l1l2.cache.internal.fleet;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.l1l2.bus.Mail;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;

/** Sends this node's letters, and hands each answer to the question that waits for it. */
final class Correspondence {
  /** How long a question waits for its answers before it is sent again. */
  static final long ASK_EVERY = MILLISECONDS.toNanos(250);

  private final Mail mail;
  private final AtomicLong numbers = new AtomicLong();
  private final Map<Long, Question> open = new ConcurrentHashMap<>();

  Correspondence(Mail mail) {
    this.mail = mail;
  }

  /** A question to all nodes. It may be sent several times, and must be closed. */
  final class Question implements AutoCloseable {
    final BlockingQueue<Letter> answers = new LinkedBlockingQueue<>();
    private final Letter letter;

    private Question(Letter letter) {
      this.letter = letter;
    }

    /** The result is how many subscribers got it. */
    CompletableFuture<Integer> send() {
      return mail.broadcast(letter.text());
    }

    @Override
    public void close() {
      open.remove(letter.number());
    }
  }

  Question question(Letter.Kind kind, String body) {
    var question = new Question(new Letter(kind, mail.address(), numbers.incrementAndGet(), body));
    open.put(question.letter.number(), question);
    return question;
  }

  /** If the answer is lost, the question comes again. */
  void answer(Letter question, Letter.Kind kind, String body) {
    var unused =
        mail.send(
            question.from(), new Letter(kind, mail.address(), question.number(), body).text());
  }

  void received(Letter answer) {
    Question question = open.get(answer.number());
    if (question != null) {
      question.answers.add(answer);
    }
  }
}
