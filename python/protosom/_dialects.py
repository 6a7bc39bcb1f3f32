"""The languages that a rule can be written in."""

from protosom._variables import Level


class Dialect:
    """How a language spells the parts of a rule: here, `DataFrame.query`."""

    conjunction, disjunction = " and ", " or "
    always = "index == index"
    is_missing, is_known = "{}.isna()", "{}.notna()"
    among, not_among = "{} in [{}]", "({0} not in [{1}] and {0}.notna())"
    quote = "`"
    as_double = "{}.astype('float64')"  # Or pandas would round the threshold.

    def name(self, column: str) -> str:
        return self.quote + column.replace(self.quote, 2 * self.quote) + self.quote

    def literal(self, level: Level) -> str:
        return repr(level)

    def either(self, tests: list[str]) -> str:
        return tests[0] if len(tests) == 1 else f"({self.disjunction.join(tests)})"


class Sql(Dialect):
    conjunction, disjunction = " AND ", " OR "
    always = "1 = 1"
    is_missing, is_known = "{} IS NULL", "{} IS NOT NULL"
    among, not_among = "{} IN ({})", "{} NOT IN ({})"
    quote = '"'
    as_double = "{}"

    def literal(self, level: Level) -> str:
        if isinstance(level, str):
            return "'" + level.replace("'", "''") + "'"
        return repr(level).upper()
