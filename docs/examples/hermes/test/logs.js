print("1..1");
console.log("Hermes has no console, so the plan is never met");
