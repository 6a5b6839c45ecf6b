<?xml version="1.0"?>
<!--A model-written sample-->
<PhoronixTestSuite>
  <Generated><Title>Before &amp; after</Title></Generated>
  <System>
    <Identifier>before</Identifier>
    <Hardware>Processor: Example 4-Core @ 3.00GHz (4 Cores / 8 Threads), Memory: 16GB</Hardware>
    <Software>OS: Debian 12, Kernel: 6.1.0 (x86_64), File-System: ext4</Software>
    <TimeStamp>2024-01-02 03:04:05</TimeStamp>
    <JSON>{"cpu-scaling-governor":"performance","cpu-microcode":"0x1","kernel-parameters":"quiet pti=on","kernel-extra-details":"Transparent Huge Pages: madvise","security":"mds: Not affected + meltdown: Mitigation of PTI"}</JSON>
  </System>
  <System>
    <Identifier>after</Identifier>
    <Hardware>Processor: Example 4-Core @ 3.00GHz (4 Cores / 8 Threads), Memory: 16GB</Hardware>
    <Software>OS: Debian 12, Kernel: 6.1.0 (x86_64), File-System: ext4</Software>
    <JSON>{"cpu-scaling-governor":"powersave","security":"mds: Not affected + meltdown: Vulnerable"}</JSON>
  </System>
  <Result>
    <Identifier>pts/store-1.0.0</Identifier>
    <Title>Store</Title>
    <AppVersion>1.2</AppVersion>
    <Arguments>--fill</Arguments>
    <Description><![CDATA[Benchmark: <Fill>]]></Description>
    <Scale>&#181;s/op</Scale>
    <Proportion>LIB</Proportion>
    <DisplayFormat>BAR_GRAPH</DisplayFormat>
    <Data>
      <Entry><Identifier>before</Identifier><Value>10.2</Value><RawString>10.1:10.2:10.3</RawString></Entry>
      <Entry><Identifier>after</Identifier><Value>8.1</Value><RawString>8:8.1:8.2</RawString></Entry>
    </Data>
  </Result>
  <Result>
    <Identifier>pts/server-1.0.0</Identifier>
    <Title>Server</Title>
    <Description>Test: GET</Description>
    <Scale>Requests Per Second</Scale>
    <Proportion>HIB</Proportion>
    <Data>
      <Entry><Identifier>before</Identifier><Value>1500</Value><RawString/></Entry>
      <Entry><Identifier>after</Identifier><Value></Value><JSON>{"error":"The test quit."}</JSON></Entry>
    </Data>
  </Result>
  <Result>
    <Title>Temperature</Title>
    <Scale kind='sensor'>Celsius</Scale>
    <DisplayFormat>LINE_GRAPH</DisplayFormat>
    <Data><Entry><Identifier>before</Identifier><Value>40,41,45</Value></Entry></Data>
  </Result>
</PhoronixTestSuite>
