-- Logic and comparison
bool1 {AND|OR|<} bool2
NOT bool1
bool1 IS {|NOT} {TRUE|FALSE|NULL}
float1 {=|!=|<|<=|>|>=|IS DISTINCT FROM} float2
NOT float1 < float2
int1 {=|<>|<|<=|>|>=|IS NOT DISTINCT FROM} int2
int1 < float1
num1 {= 0.5|> 1e-9|< int1|< float1}
text1 < text2
bytes1 < bytes2
date1 {> '2024-01-31'|< civil1}
stamp1 > '2024-03-01 07:30:00'
float1 {|NOT} BETWEEN float2 AND 3
small1 BETWEEN small2 AND 2
float1 {|NOT} IN (float2, 3)
small1 {|NOT} IN (small2, 2)
text1 {|NOT} LIKE pattern1

-- Arithmetic
int1 {+|-|*|/} int2
float1 {+|-|*|/} float2
num1 {+|-|*} num2
num1 / num2 -- may refuse
{-|+}{int1|float1|num1}
num1 {* 1.5|+ small1|+ float1}
small1 * 1.5
date1 {+|-} small1
small1 + date1
2147483647 + small1
small1 * 2 / 3 * 4 / 5 * 6.5 - 7 / small2 + 8

-- Conditions
IF(bool1, small1, 0.5)
IF(small1 = 0, 0, 1 / small1)
{IFNULL|COALESCE|NULLIF} (float1, float2)
{COALESCE|NULLIF} (small1, small2)
COALESCE(NULL, num1, 0.25, 1)
COALESCE(date1, '2000-01-01')
CASE WHEN small1 > 1 THEN 'big' WHEN small1 < 0 THEN NULL ELSE 'small' END
CASE float1 WHEN float2 THEN 1 WHEN 3 THEN 2.5 END

-- Numbers
{ABS|SIGN} ({int1|float1|num1})
{ROUND|TRUNC|FLOOR|CEIL} ({float1|real1|num1})
ROUND(int1)
ROUND({real1|float1|num1}, small1) -- may refuse
{DIV|MOD} (int1, int2)
{SAFE_DIVIDE|IEEE_DIVIDE|POW} (float1, float2)
SAFE_DIVIDE(num1, num2) -- may refuse
SAFE_DIVIDE(int1, int2)
{SQRT|EXP|LN|LOG10|IS_NAN|IS_INF} (float1)
SQRT(small1)
{GREATEST|LEAST} ({float1, float2|small1, small2, 0|text1, text2})

-- Strings
{CONCAT|STARTS_WITH|ENDS_WITH|STRPOS|TRIM|LTRIM|RTRIM} (text1, text2)
text1 || '-' || text2
{LENGTH|CHAR_LENGTH|BYTE_LENGTH|TRIM|LTRIM|RTRIM} (text1)
{LENGTH|BYTE_LENGTH} (bytes1)
{LOWER|UPPER} (cased1) -- may refuse
{SUBSTR|SUBSTRING} (text1, int1)
SUBSTR(text1, small1, small2)
REPLACE(text1, text2, '.')
REGEXP_CONTAINS(text1, {r'^a.c'|r'\pL\s'|''|'a.b'})

-- Dates and times
EXTRACT({YEAR|QUARTER|MONTH|DAY|DAYOFWEEK|DAYOFYEAR|WEEK|ISOWEEK|ISOYEAR} FROM date1)
EXTRACT({YEAR|DAY|WEEK|HOUR|MINUTE|SECOND|MILLISECOND|MICROSECOND|DATE} FROM stamp1)
EXTRACT({MONTH|MILLISECOND|DATE} FROM civil1)
EXTRACT({HOUR|MICROSECOND} FROM time1)
DATE_ADD(date1, INTERVAL small1 {DAY|WEEK|MONTH|QUARTER|YEAR})
DATE_SUB(date1, INTERVAL int1 {DAY|MONTH})
DATE_DIFF(date1, date2, {DAY|WEEK|MONTH|QUARTER|YEAR})
DATE_TRUNC(date1, {DAY|WEEK|MONTH|QUARTER|YEAR})
TIMESTAMP_ADD(stamp1, INTERVAL small1 {MICROSECOND|MILLISECOND|SECOND|MINUTE|HOUR|DAY})
TIMESTAMP_SUB(stamp1, INTERVAL int1 HOUR)
TIMESTAMP_DIFF(stamp1, stamp2, {MICROSECOND|SECOND|DAY})
TIMESTAMP_TRUNC(stamp1, {MILLISECOND|HOUR|DAY|WEEK|MONTH|QUARTER|YEAR})
TIMESTAMP_{SECONDS|MILLIS|MICROS}(int1)
UNIX_{SECONDS|MILLIS|MICROS}(stamp1)
UNIX_DATE(date1)
DATE({stamp1|civil1|2023, small1, small2})
DATETIME({stamp1|date1})
TIMESTAMP({date1|civil1})
TIMESTAMP(when1) -- may refuse
CURRENT_DATE {|()} > date1
CURRENT_TIMESTAMP() > stamp1

-- Casts
CAST({bool1|int1|float1|real1|num1|bytes1|date1|time1|civil1|stamp1} AS STRING)
{CAST|SAFE_CAST} ({float1|real1} AS {INT64|NUMERIC})
CAST({bool1|num1} AS INT64)
CAST(int1 AS {BOOL|FLOAT64|NUMERIC})
CAST(num1 AS FLOAT64)
CAST(text1 AS BYTES)
SAFE_CAST(bytes1 AS STRING)
CAST(stamp1 AS {DATE|TIME|DATETIME})
CAST(civil1 AS {DATE|TIME|TIMESTAMP})
CAST(date1 AS {DATETIME|TIMESTAMP})
{CAST|SAFE_CAST} (digits1 AS {BOOL|INT64|FLOAT64|NUMERIC}) -- may refuse
SAFE_CAST(when1 AS {DATE|TIME|DATETIME|TIMESTAMP}) -- may refuse
