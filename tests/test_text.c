#include <stdio.h>

#include "base/text.h"
#include "tests/patterns.h"
#include "tests/support.h"

SUITE(text);

static double any_number(Random *random) {
  return random_between(random, -1, 1) * pow(10, random_between(random, -9, 18));
}

Test(text, numbers_are_read_as_strtod_reads_them) {
  Random random = seeded(1);
  for (int i = 0; i < 100000; i++) {
    char spelt[64];
    snprintf(spelt, sizeof spelt, i % 2 ? "%.*f" : "%.*g", i % 19, any_number(&random));
    double read, wanted = strtod(spelt, NULL);
    if (!number_parse(spelt, &read) || read != wanted || signbit(read) != signbit(wanted))
      cr_assert_fail("%s was read as %.17g", spelt, read);
  }
}

Test(text, only_whole_decimal_strings_are_numbers) {
  double read;
  for (const char *const *bad =
           CHOICES("", "-", ".", "-.", "1x", "0x10", "1 ", "1.2.3", "1e", "--1");
       *bad; bad++)
    cr_assert(!number_parse(*bad, &read), "'%s' was taken for %g", *bad, read);
  for (const char *const *good = CHOICES("5.", "+5", "005", ".5e1", "50E-1"); *good; good++)
    cr_assert(number_parse(*good, &read) && read == 5, "'%s'", *good);
}

// It keeps every digit before the point, and may round a near tie the other way from printf.
Test(text, numbers_are_printed_to_the_digits_asked_for) {
  Random random = seeded(2);
  int unlike_printf = 0;
  for (int i = 0; i < 100000; i++) {
    int digits = 1 + i % 15;
    double value = any_number(&random), unit = pow(10, floor(log10(fabs(value))) + 1 - digits);
    Text text = {0};
    text_add_number(&text, value, digits);
    char spelt[64];
    snprintf(spelt, sizeof spelt, "%.*g", digits, value);
    double read = strtod(text_string(&text), NULL);
    if (!is_near(read, value, unit / 2 + fabs(value) * 4e-16))
      cr_assert_fail("%.17g to %d digits gave %s", value, digits, text_string(&text));
    unlike_printf += unit < 1 && digits < 10 && read != strtod(spelt, NULL);
    text_free(&text);
  }
  cr_assert(unlike_printf == 0);
}

Test(text, edge_values_are_spelt_plainly) {
  Text text = {0};
  const double values[] = {0, -0.0, NAN, 0.9999999, -2.5, 1e-6, 123456789, INFINITY};
  for (size_t i = 0; i < LENGTH(values); i++)
    text_add_number(&text, values[i], 6), text_add_char(&text, '|');
  text_add_integer(&text, INT64_MIN);
  cr_assert_str_eq(text_string(&text), "0|0||1|-2.5|0.000001|123456789|inf|-9223372036854775808");
  text_free(&text);
}

Test(text, exact_numbers_read_back_the_same) {
  Random random = seeded(3);
  for (int i = 0; i < 2000; i++) {
    double value = i ? any_number(&random) : 0.1;
    Text text = {0};
    text_add_exact(&text, value);
    cr_assert(strtod(text_string(&text), NULL) == value);
    if (i == 0) cr_assert_str_eq(text_string(&text), "0.1");
    text_free(&text);
  }
}

Test(text, cells_are_quoted_and_never_become_formulas) {
  const char *const cells[][2] = {
      {"plain", "plain"},   {"a,b", "\"a,b\""}, {"a\"b", "\"a\"\"b\""},
      {"a\nb", "\"a\nb\""}, {"=1+2", "'=1+2"},  {"-3.5", "-3.5"},
      {"+", "+"},           {"", ""},
  };
  for (size_t i = 0; i < LENGTH(cells); i++) {
    Text text = {0};
    text_add_cell(&text, cells[i][0]);
    cr_assert_str_eq(text_string(&text), cells[i][1]);
    text_free(&text);
  }
}

Test(text, a_guarded_cell_gives_back_its_name) {
  for (const char *const *name = CHOICES("-ve", "'-ve", "''=x", "-5", "'-5", "'tis", "'", "'=");
       *name; name++) {
    Text text = {0};
    text_add_cell(&text, *name);
    cr_expect_str_eq(cell_unguarded(text_string(&text)), *name);
    text_free(&text);
  }
}

Test(text, utf8_is_told_from_other_encodings) {
  cr_assert(is_utf8("caf\xc3\xa9 \xe2\x88\x92 \xf0\x9f\x90\x88"));
  for (const char *const *bad =
           CHOICES("caf\xe9", "\x80", "\xc0\xaf", "\xe2\x88", "\xed\xa0\x80", "\xf4\x90\x80\x80");
       *bad; bad++)
    cr_assert(!is_utf8(*bad));
}
