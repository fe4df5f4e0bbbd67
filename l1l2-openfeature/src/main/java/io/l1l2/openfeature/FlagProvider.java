package io.l1l2.openfeature;

import dev.openfeature.sdk.ErrorCode;
import dev.openfeature.sdk.EvaluationContext;
import dev.openfeature.sdk.EventProvider;
import dev.openfeature.sdk.ImmutableContext;
import dev.openfeature.sdk.Metadata;
import dev.openfeature.sdk.ProviderEvaluation;
import dev.openfeature.sdk.ProviderEvent;
import dev.openfeature.sdk.Reason;
import dev.openfeature.sdk.Value;
import dev.openfeature.sdk.exceptions.GeneralError;
import dev.openfeature.sdk.exceptions.OpenFeatureError;
import io.l1l2.cache.TieredCache;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An OpenFeature provider over a cache that maps each tenant to all its flags. An evaluation never
 * throws, and after a tenant's first load it does no I/O. The cache must have its own loader, and
 * stays the caller's to close.
 *
 * <p>A number is served as an integer or long only if it fits exactly. The variant is a scalar's
 * text, or else the tenant, and the flag's metadata names the {@code tenant}. The reason is:
 *
 * <ul>
 *   <li>{@code STATIC} if the default tenant answered, with no rules;
 *   <li>{@code TARGETING_MATCH} if the context's tenant or the rules answered;
 *   <li>{@code DEFAULT} if the rules gave no value, so the caller gets its default;
 *   <li>{@code STALE}, in place of any other, while a reload is running or has failed;
 *   <li>{@code ERROR} if there is an error code, and the caller gets its default.
 * </ul>
 *
 * <p>The events are these. The SDK itself emits the one for the outcome of {@link #initialize}, so
 * the provider does not repeat it.
 *
 * <ul>
 *   <li>{@code PROVIDER_READY}: every preloaded tenant has flags, current or last known good. It
 *       also follows the end of either of the next two.
 *   <li>{@code PROVIDER_ERROR}: a preloaded tenant has none.
 *   <li>{@code PROVIDER_STALE}: some tenant's flags have been unconfirmed for a second. Evaluations
 *       go on.
 *   <li>{@code PROVIDER_CONFIGURATION_CHANGED}: flags of a tenant that the provider keeps have
 *       changed, by their {@code equals}. The event lists them, and its metadata names the {@code
 *       tenant}.
 * </ul>
 */
public final class FlagProvider extends EventProvider {
  private static final Logger log = LoggerFactory.getLogger(FlagProvider.class);

  private final ProviderSettings<?> settings;
  private final AtomicBoolean hasLogged = new AtomicBoolean();
  private volatile @Nullable Evaluator<?> evaluator;
  private @Nullable Status status;

  FlagProvider(ProviderSettings<?> settings) {
    this.settings = settings;
  }

  /** Begins a provider. With no rules, a flag is a boolean, string, number, map or list. */
  public static <F> FlagProviderBuilder<F> over(TieredCache<String, Map<String, F>> cache) {
    return new FlagProviderBuilder<>(cache);
  }

  @Override
  public Metadata getMetadata() {
    return () -> "l1l2";
  }

  /**
   * Waits for the preloaded tenants' flags, which may be last known good ones. If one has none it
   * throws, and the provider becomes ready by itself once they have come.
   */
  @Override
  public synchronized void initialize(@Nullable EvaluationContext context) {
    shutdown();
    var started = new Evaluator<>(settings, this::emitProviderConfigurationChanged);
    evaluator = started;
    started.tenants.awaitPreloaded();
    Optional<String> missing = started.tenants.missing().map(Tenant::trouble);
    status =
        new Status(
            this,
            started.tenants,
            missing.isPresent() ? ProviderEvent.PROVIDER_ERROR : ProviderEvent.PROVIDER_READY);
    if (missing.isPresent()) {
      throw new GeneralError(missing.get());
    }
  }

  /**
   * Closes the provider's handles. It leaves the SDK's event threads to end when they are idle,
   * since stopping them would silence a provider that is initialized again.
   */
  @Override
  public synchronized void shutdown() {
    Evaluator<?> running = evaluator;
    evaluator = null;
    if (status != null) {
      status.stop();
      status = null;
    }
    if (running != null) {
      running.tenants.close();
    }
  }

  @Override
  public ProviderEvaluation<Boolean> getBooleanEvaluation(
      String key, Boolean defaultValue, @Nullable EvaluationContext context) {
    return evaluate(Boolean.class, key, defaultValue, context);
  }

  @Override
  public ProviderEvaluation<String> getStringEvaluation(
      String key, String defaultValue, @Nullable EvaluationContext context) {
    return evaluate(String.class, key, defaultValue, context);
  }

  @Override
  public ProviderEvaluation<Integer> getIntegerEvaluation(
      String key, Integer defaultValue, @Nullable EvaluationContext context) {
    return evaluate(Integer.class, key, defaultValue, context);
  }

  @Override
  public ProviderEvaluation<Long> getLongEvaluation(
      String key, Long defaultValue, @Nullable EvaluationContext context) {
    return evaluate(Long.class, key, defaultValue, context);
  }

  @Override
  public ProviderEvaluation<Double> getDoubleEvaluation(
      String key, Double defaultValue, @Nullable EvaluationContext context) {
    return evaluate(Double.class, key, defaultValue, context);
  }

  @Override
  public ProviderEvaluation<Value> getObjectEvaluation(
      String key, Value defaultValue, @Nullable EvaluationContext context) {
    return evaluate(Value.class, key, defaultValue, context);
  }

  private <T> ProviderEvaluation<T> evaluate(
      Class<T> type, String key, T defaultValue, @Nullable EvaluationContext context) {
    Evaluator<?> running = evaluator;
    if (running == null) {
      return error(defaultValue, ErrorCode.PROVIDER_NOT_READY, "The provider is not initialized");
    }
    try {
      return running.evaluate(
          type, key, defaultValue, context != null ? context : ImmutableContext.EMPTY);
    } catch (OpenFeatureError e) {
      return error(defaultValue, e.getErrorCode(), e.getMessage());
    } catch (Throwable e) {
      if (hasLogged.compareAndSet(false, true)) {
        log.warn("The evaluation of flag '{}' failed (logged only this once)", key, e);
      }
      return error(defaultValue, ErrorCode.GENERAL, e.toString());
    }
  }

  private static <T> ProviderEvaluation<T> error(
      T defaultValue, ErrorCode code, @Nullable String message) {
    return ProviderEvaluation.<T>builder()
        .value(defaultValue)
        .reason(Reason.ERROR.name())
        .errorCode(code)
        .errorMessage(message)
        .build();
  }
}
