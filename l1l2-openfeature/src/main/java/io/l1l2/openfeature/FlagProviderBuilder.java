package io.l1l2.openfeature;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.openfeature.sdk.EvaluationContext;
import dev.openfeature.sdk.Value;
import dev.openfeature.sdk.exceptions.InvalidContextError;
import io.l1l2.cache.TieredCache;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a {@link FlagProvider}. A bad value is refused with {@link
 * IllegalArgumentException}.
 */
public final class FlagProviderBuilder<F> {
  private final TieredCache<String, Map<String, F>> cache;
  private final Set<String> preloaded = new LinkedHashSet<>();
  private Function<EvaluationContext, @Nullable String> tenantOf = FlagProviderBuilder::attribute;
  private @Nullable String defaultTenant;
  private @Nullable Rules<? super F> rules;
  private Duration firstLoadWait = Duration.ofSeconds(2);
  private int maxTenants = 10_000;

  FlagProviderBuilder(TieredCache<String, Map<String, F>> cache) {
    this.cache = requireNonNull(cache, "cache");
  }

  private static @Nullable String attribute(EvaluationContext context) {
    Value tenant = context.getValue("tenant");
    if (tenant != null && !tenant.isNull() && !tenant.isString()) {
      throw new InvalidContextError("The context's attribute 'tenant' must be a string");
    }
    return tenant == null ? null : tenant.asString();
  }

  /**
   * The key whose flags answer a context that names no tenant. It is {@linkplain #preload
   * preloaded}. Default: such a context gets {@code INVALID_CONTEXT}.
   */
  @CanIgnoreReturnValue
  public FlagProviderBuilder<F> defaultTenant(String tenant) {
    defaultTenant = requireNonNull(tenant, "defaultTenant");
    return this;
  }

  /** Finds a context's tenant, or null if it names none. Default: its attribute {@code tenant}. */
  @CanIgnoreReturnValue
  public FlagProviderBuilder<F> tenant(Function<EvaluationContext, @Nullable String> tenantOf) {
    this.tenantOf = requireNonNull(tenantOf, "tenant");
    return this;
  }

  /** Turns a stored flag into its value. Default: the stored flag is the value. */
  @CanIgnoreReturnValue
  public FlagProviderBuilder<F> rules(Rules<? super F> rules) {
    this.rules = requireNonNull(rules, "rules");
    return this;
  }

  /** Tenants whose flags the provider must have to be ready, and which it never lets go. */
  @CanIgnoreReturnValue
  public FlagProviderBuilder<F> preload(Collection<String> tenants) {
    preloaded.addAll(List.copyOf(tenants));
    return this;
  }

  /**
   * For how long after a tenant was first asked for the provider waits for its flags, at start-up
   * and in evaluations. With zero, no evaluation ever waits. Default 2 s.
   */
  @CanIgnoreReturnValue
  public FlagProviderBuilder<F> firstLoadWait(Duration wait) {
    if (requireNonNull(wait, "firstLoadWait").isNegative()
        || wait.compareTo(Duration.ofHours(1)) > 0) {
      throw new IllegalArgumentException(
          "firstLoadWait must be from zero to an hour, but is " + wait);
    }
    firstLoadWait = wait;
    return this;
  }

  /**
   * How many tenants' flags are kept current, besides the preloaded ones. Default 10,000.
   *
   * <p>A tenant that is unused for an hour is let go.
   */
  @CanIgnoreReturnValue
  public FlagProviderBuilder<F> maxTenants(int count) {
    if (count < 1) {
      throw new IllegalArgumentException("maxTenants must be at least 1, but is " + count);
    }
    maxTenants = count;
    return this;
  }

  /** Returns a provider, which does nothing until the SDK initializes it. */
  public FlagProvider build() {
    Set<String> required = new LinkedHashSet<>(preloaded);
    if (defaultTenant != null) {
      required.add(defaultTenant);
    }
    return new FlagProvider(
        new ProviderSettings<>(
            cache,
            tenantOf,
            defaultTenant,
            rules,
            Set.copyOf(required),
            firstLoadWait,
            maxTenants));
  }
}
