package io.l1l2.tenants;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The PromQL in the project's dashboard and alert rules. */
final class Monitoring {
  static final Path ALERTS = Path.of("../../monitoring/alerts.yml").toAbsolutePath().normalize();

  private Monitoring() {}

  /** Those of the panels and variables, with "All" selected, and what each alert measures. */
  static List<String> queries() throws IOException {
    JsonNode dashboard = JsonMapper.shared().readTree(ALERTS.resolveSibling("dashboard.json"));
    Object rules = new Yaml().load(Files.readString(ALERTS));
    return Stream.of(
            texts(dashboard, "expr"),
            texts(dashboard, "definition").map(Monitoring::labelValues),
            texts(JsonMapper.shared().valueToTree(rules), "expr").map(Monitoring::measured))
        .flatMap(queries -> queries)
        .map(query -> query.replace("$__rate_interval", "1m"))
        .map(query -> query.replaceAll("\\$(namespace|instance|cache)", ".+"))
        .toList();
  }

  private static Stream<String> texts(JsonNode document, String field) {
    List<JsonNode> found = document.findValues(field);
    assertThat(found).as(field).isNotEmpty();
    return found.stream().map(node -> node.asString().strip());
  }

  private static String labelValues(String variable) {
    return variable.replaceFirst("label_values\\((.*), (\\w+)\\)", "count by ($2) ($1)");
  }

  private static String measured(String alert) {
    assertThat(alert).matches("(?s).* > [0-9.]+");
    return alert.substring(0, alert.lastIndexOf(" > "));
  }
}
