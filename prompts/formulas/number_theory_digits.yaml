- name: Legendre's formula
  topic: Number Theory
  formula: 'v = \sum_{k=1}^{n} \left\lfloor \frac{n}{p^k} \right\rfloor'
  where: p^v is the highest power of the prime p in n!
  description: Counts how many times a prime divides a factorial.
  also:
    - trailing zeros at the end of a factorial
    - In how many zeros does a factorial end, or what power of two divides it?
    - the exponent of a prime in n factorial, or the largest power that divides it
    - 阶乘末尾有多少个零
    - 阶乘中含有多少个某质因数
    - 从一连乘到某数，积的末尾有几个0
  examples:
    - Find the largest k such that 7^k divides 200!.
    - How many zeros are at the end of the product of all the numbers from 1 to 75?
    - 60! 能被2的多少次方整除？
    - How many factors of 5 are in $130!$?
    - How many times can $40!$ be halved and stay whole?
- name: Divisibility by 9 and 3
  topic: Number Theory
  formula: 'n \bmod 9 = s \bmod 9'
  where: s is the sum of the digits of n
  description: A number leaves the same remainder under nine or three as its digit sum does.
  also:
    - Which missing digit makes the number a multiple of nine or three?
    - casting out nines, and the digital root
    - 能被3或9整除的数：各位数字之和
    - 填一个数字使它是九或三的倍数
    - 判断一个多位数是不是3或9的倍数
  examples:
    - For which digit d is 48d25 divisible by 9?
    - How can I tell without dividing whether 7351842 is a multiple of 3?
    - 不做除法，怎样知道 862515 能不能被9除尽？
    - What does adding up a number's digits tell me about its factors?
- name: Divisibility by 11
  topic: Number Theory
  formula: 'n \bmod 11 = s \bmod 11'
  where: s adds and subtracts the digits in turn, from the right
  description: A number is a multiple of eleven when its alternating digit sum is.
  also:
    - Which missing digit makes the number divisible by eleven?
    - 能被11整除的数的特征
    - 奇数位与偶数位数字之差是十一的倍数
  examples:
    - For which digit d is 7d362 a multiple of 11?
    - 不做除法，怎样知道 918291 能不能被11除尽？
    - What do I learn by adding and subtracting a number's digits in turn?
    - 把各位数字一加一减，能判断被谁整除？
- name: Place value in a base
  topic: Number Theory
  formula: n = d_2 b^2 + d_1 b + d_0
  where: the digits d are below the base b
  description: Converts a numeral between base ten and another base, such as binary or octal.
  also:
    - Write a binary, ternary or hexadecimal number in decimal
    - Express a base ten number in base two, five, seven or eight
    - 进制转换：二进制、八进制与十进制
    - 把一个数化成另一种进制
    - 十进制数转换为二进制或十六进制
    - base conversion
  examples:
    - Convert 3412_5 to base 10.
    - How is 200 written using only 0s and 1s, as a computer does?
    - What is the hexadecimal 2F in ordinary numbers?
    - 把十进制的77化成三进制
    - 八进制的356等于多少？
    - Find $212_3 + 45_6$ in base ten.
    - Aliens count with only the digits 0 to 5. What is their 243 in our numbers?
    - 逢七进一的计数法里，100写作什么？
    - What is $1101_2 + 27_8$ in decimal?
- name: Number of digits
  topic: Number Theory
  formula: 'd = \lfloor \log_{10} n \rfloor + 1'
  description: How many digits a large whole number has when it is written out.
  also:
    - How long is the decimal expansion of a large power?
    - 一个数是几位数
    - 一个很大的幂写出来有多少位
  examples:
    - How many digits has 3^200?
    - If 7^80 is written out in full, how long is it?
    - 已知 lg 2 ≈ 0.301，2^64 是多少位数？
    - How many figures does it take to print $6^{150}$?
    - 把5的300次方写在纸上要写多少个数字？
- name: Counting multiples
  topic: Number Theory
  formula: 'N = \left\lfloor \frac{b}{k} \right\rfloor - \left\lfloor \frac{a - 1}{k} \right\rfloor'
  where: multiples of k from a to b, inclusive
  description: Counts the integers in a range that are divisible by a given number.
  also:
    - How many numbers between two bounds are multiples of a number?
    - How many three-digit integers are divisible by a number?
    - 某范围内倍数的个数
    - 从一到一千有多少个数能被某数整除
    - 三位数中某数的倍数共有多少个
  examples:
    - How many multiples of 6 lie between 50 and 700?
    - How many numbers up to 2000 can be divided evenly by 17?
    - 200到800之间有几个数是9的倍数？
    - Every 8th of the tickets numbered 100 to 900 wins. How many win?
- name: Frobenius number
  topic: Number Theory
  formula: N = ab - a - b
  where: gcd(a, b) = 1
  description: The largest amount that can't be paid with coins or stamps of two values.
  also:
    - Chicken McNugget theorem
    - Packs come in two sizes. What is the greatest quantity that cannot be bought exactly?
    - 两种面值不能凑出的最大金额
    - 只有两种包装，买不到的最大数量
  examples:
    - With only 5-cent and 8-cent stamps, what is the highest postage that can't be made?
    - A game scores only 4 or 9 points at a time. What is the largest unreachable score?
    - 只用3元和7元的硬币，付不出的最大钱数是多少？
    - 鸡块只有6块装和11块装，最多多少块是怎么也买不到的？
    - Tokens are worth 6 and 13. Past which amount can everything be paid?
- name: Pythagorean triples
  topic: Number Theory
  formula: (m^2 - n^2)^2 + (2mn)^2 = (m^2 + n^2)^2
  description: Generates right triangles whose three sides are all whole numbers.
  also:
    - Find integers whose squares add up to a square
    - 勾股数
    - 三边都是整数的直角三角形
  examples:
    - Find positive integers with a^2 + b^2 = c^2.
    - How can I produce more sets like 3, 4, 5 and 5, 12, 13?
    - 怎样找出像3、4、5这样满足 a² + b² = c² 的整数组？
    - Which right triangles have whole numbers for all their sides?
