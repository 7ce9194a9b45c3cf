print("1..1");
print("not ok 1 - applies a discount");
print("  ---\n  message: expected 450 but received 500\n  location: test/discounts.js:2\n  ...");
