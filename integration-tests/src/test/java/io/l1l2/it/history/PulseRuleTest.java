package io.l1l2.it.history;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PulseRuleTest {
  private final Findings findings = new Findings(0);
  private final PulseRule rule = new PulseRule(0, findings);

  @Test
  void aNodeThatNeitherConfirmsNorFailsIsReported() {
    for (int millis = 1000; millis < 2600; millis += 20) {
      observe(millis, 900, 0);
    }
    assertThat(findings.violations()).isEqualTo(1);
  }

  @Test
  void confirmationsAndFailuresBothCount() {
    for (int millis = 1000; millis < 9000; millis += 20) {
      observe(millis, Math.min(millis / 250 * 250, 5000), Math.max(0, millis - 5000) / 450);
    }
    assertThat(findings.violations()).isZero();
  }

  @Test
  void timeInWhichTheMachineStalledDoesNotCount() {
    for (int millis = 1000; millis < 9000; millis += millis % 1000 == 0 ? 200 : 20) {
      observe(millis, 900, 0);
    }
    assertThat(findings.violations()).isZero();
  }

  private void observe(long millis, long confirmed, long failures) {
    long at = StalenessRulesTest.ms(millis);
    rule.observed(new Health(at, at, StalenessRulesTest.ms(confirmed), 0, 0, 0, 0, failures));
  }
}
