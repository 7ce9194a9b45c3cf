"use strict";
// npm run bench [-- SUITE...]. Every figure stands beside its floor and peers, measured in the same run.

const os = require("node:os");

const SUITES = ["start", "stream", "reports", "each", "once", "trace", "node", "python", "wide"];

async function main() {
  const wanted = process.argv.length > 2 ? process.argv.slice(2) : SUITES;
  const unknown = wanted.find((suite) => !SUITES.includes(suite));
  if (unknown) throw new Error(`there is no suite ${unknown}; there are ${SUITES.join(", ")}`);
  console.log(
    `${os.availableParallelism()} cores, ${os.cpus()[0]?.model}, ${os.type()}, Node ${process.version}`,
  );
  for (const suite of wanted) await require(`./${suite}.js`)();
}

main().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
