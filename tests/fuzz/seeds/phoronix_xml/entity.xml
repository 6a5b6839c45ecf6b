<?xml version="1.0"?>
<!DOCTYPE PhoronixTestSuite [<!ENTITY a "text">]>
<PhoronixTestSuite><Generated><Title>&a;&#x41;</Title></Generated></PhoronixTestSuite>
