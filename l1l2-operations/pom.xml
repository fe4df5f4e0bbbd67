<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.l1l2</groupId>
    <artifactId>l1l2</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>l1l2-operations</artifactId>
  <description>What an operator needs: inspection, the change log, the bypass switch and a check of Redis.</description>

  <properties>
    <argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC</argLine>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.l1l2</groupId>
      <artifactId>l1l2-engine</artifactId>
    </dependency>
    <dependency>
      <groupId>io.l1l2</groupId>
      <artifactId>testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
