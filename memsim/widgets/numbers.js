// Reads 4200, 4,200, 4 200, 2.5 and 2,5, or gives NaN. A sign, as in 90%, must be the unit's own.
// In many countries 4.200 is over four thousand, so in a `whole` number it is read that way.
function readNumber(typed, unit, whole) {
  const signs = { "%": "%", percent: "%", "per cent": "%", times: "x×", dollars: "$" }[unit] ?? "";
  let digits = typed.trim().toLowerCase();
  if (unit && digits.endsWith(unit)) digits = digits.slice(0, -unit.length);
  digits = digits.replace(/[\s'’]/g, "").replace(RegExp(`^[~${signs}]+|[~${signs}]+$`, "g"), "");
  const between = whole ? "[,.]" : ",";
  if (RegExp(`^[1-9]\\d{0,2}(${between}\\d\\d)*(${between}\\d{3})+(\\.\\d\\d?)?$`).test(digits)) {
    digits = digits.replace(RegExp(`${between}(?=\\d{3}|\\d\\d${between})`, "g"), "");
  }
  digits = digits.replace(",", ".");
  return /^[-+]?(\d+\.?\d*|\.\d+)(e\d{1,2})?$/.test(digits) ? Number(digits) : NaN;
}
