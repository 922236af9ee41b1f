- name: Multiplication principle
  topic: Counting & Probability
  formula: N = m n
  where: m options for one choice and n for the other
  description: Independent choices multiply to give the number of outcomes.
  also:
    - counting outfits, meals, passwords or licence plates
    - With several shirts and several hats, or starters and desserts, how many pairings are possible?
    - How many codes, PINs or phone numbers can be formed from digits and letters?
    - routes from one town to another through a third
    - 分步乘法计数原理，搭配
    - 几件衣服配几双鞋，共有多少种不同搭配
    - 密码、车牌或电话号码有多少种
    - 用几个数字能组成多少个三位数
- name: Permutations
  topic: Counting & Probability
  formula: 'N = \frac{n!}{(n - k)!}'
  where: k of n objects in order; all n give n!
  description: The number of ways to arrange distinct objects when order matters.
  also:
    - lining people up, or awarding first, second and third place
    - In how many orders can people stand in a row or finish a race?
    - Elect a president, a secretary and a treasurer from a club
    - How many ways can books be arranged on a shelf?
    - 排列数：排成一排有多少种排法
    - 几个人站成一队，顺序不同的站法
    - 选出班长和副班长，或排出名次
    - 全排列，照相、节目的先后次序
- name: Combinations
  topic: Counting & Probability
  formula: '\binom{n}{k} = \frac{n!}{k!(n - k)!}'
  description: The number of ways to choose some objects from a set when order doesn't matter.
  also:
    - picking a committee, a team or a hand of cards
    - How many different groups can be selected from a club or class?
    - n choose k, the binomial coefficient
    - How many triangles can be formed from given points, or lottery tickets from given numbers?
    - 组合数：从中选出几个有多少种选法
    - 从若干人中挑选几名代表，不考虑顺序
    - 从n个不同元素中任取k个，不计次序的取法
- name: Arrangements with repeats
  topic: Counting & Probability
  formula: 'N = \frac{n!}{a! \, b! \, c!}'
  where: a, b and c of the n objects are alike
  description: Counts orderings of objects of which some are identical.
  also:
    - rearranging the letters of a word
    - How many distinct anagrams does a word with repeated letters have?
    - Count the strings, or rows of coloured flags, when those of one kind look alike
    - 有重复元素的排列
    - 单词中有相同字母，重新排列有多少种
    - 几面同色的旗或相同的数字排成一行
- name: Circular arrangements
  topic: Counting & Probability
  formula: N = (n - 1)!
  where: rotations count as the same; halve it if reflections do too
  description: The number of ways to seat people round a table or put beads in a ring.
  also:
    - How many seatings at a round table are there, if rotations are the same?
    - necklaces, bracelets and keys on a ring
    - 圆排列：围圆桌而坐
    - 几个人围成一圈有多少种坐法
    - 串成项链或手链的方法数
- name: Stars and bars
  topic: Counting & Probability
  formula: 'N = \binom{n + k - 1}{k - 1}'
  where: n objects and k boxes, which may be empty
  description: Counts the ways to hand out identical objects among distinct people or boxes.
  also:
    - the number of nonnegative integer solutions with a given sum
    - In how many ways can indistinguishable balls or sweets be distributed to children?
    - How many boxes of doughnuts can be made up from several flavours, with repeats allowed?
    - ordered triples of positive integers that add to a total
    - 隔板法：相同的球放入不同的盒子
    - 把相同的苹果分给几个人有多少种分法
    - 不定方程非负整数解的个数
    - 名额分配到几个班
- name: Number of subsets
  topic: Counting & Probability
  formula: N = 2^n
  description: Counts all the subsets of a set, since each element is either in or out.
  also:
    - How many selections of pizza toppings are possible, if any number may be taken?
    - the size of the power set, or the number of nonempty subsets
    - 集合的子集个数
    - 每个元素可选可不选，共有多少种
    - 真子集、非空子集有几个
- name: Handshakes
  topic: Counting & Probability
  formula: 'N = \frac{n(n - 1)}{2}'
  description: Counts the pairs in a group, as when everyone shakes hands with everyone else.
  also:
    - games in a round-robin tournament
    - Every player plays every other player once. How many games are there?
    - the number of lines, roads or cables that connect every two points
    - 握手问题，单循环比赛的场数
    - 每两个人之间都比赛或握手一次，共几次
    - 每两人互通一次电话或互相致意，总次数
    - 两两连线共有多少条线段
- name: Lattice paths
  topic: Counting & Probability
  formula: 'N = \binom{m + n}{m}'
  where: m steps right and n steps up
  description: Counts the shortest routes across a grid of streets.
  also:
    - How many paths go from one corner to the other, stepping only right or up?
    - 网格中最短路径的条数
    - 只能向右或向上走，有多少条路线
- name: Binomial theorem
  topic: Counting & Probability
  formula: '(a + b)^n = \sum_{k=0}^{n} \binom{n}{k} a^{n - k} b^k'
  description: Gives each term and coefficient in the expansion of a power of a sum.
  also:
    - Find the coefficient of a power of x, or the constant term, when a bracket is expanded
    - Expand a binomial raised to the nth power
    - 二项式定理：展开式中某项的系数，常数项
    - 把括号的n次方展开后某一项是什么
    - 二项展开式的通项
- name: Pascal's rule
  topic: Counting & Probability
  formula: '\binom{n}{k} = \binom{n - 1}{k - 1} + \binom{n - 1}{k}'
  description: Each entry of Pascal's triangle is the sum of the two above it.
  also:
    - Add two neighbouring binomial coefficients
    - 杨辉三角
    - 相邻两个组合数之和
- name: Hockey-stick identity
  topic: Counting & Probability
  formula: '\sum_{j=k}^{n} \binom{j}{k} = \binom{n + 1}{k + 1}'
  description: Sums binomial coefficients along a diagonal of Pascal's triangle.
  also:
    - Add a run of binomial coefficients with the same lower number
    - 朱世杰恒等式
    - 一串组合数连续相加
- name: Inclusion-exclusion
  topic: Counting & Probability
  formula: 'n(A \cup B) = n(A) + n(B) - n(A \cap B)'
  where: the same holds for probabilities
  description: Counts what is in either of two overlapping groups without counting the overlap twice.
  also:
    - a Venn diagram of students who take one subject, both or neither
    - Some people like one thing, some like another and some like both. How many like at least one?
    - the size of a union of sets, or how many belong to neither
    - How many numbers are divisible by one number or another?
    - 容斥原理：两项都参加的人数
    - 有人喜欢这个，有人喜欢那个，有人两样都喜欢
    - 两种都会、两种都不会的有多少人，并集的元素个数
- name: Derangements
  topic: Counting & Probability
  formula: 'N = n! \sum_{k=0}^{n} \frac{(-1)^k}{k!}'
  description: Counts the shuffles in which nothing ends up in its own place.
  also:
    - nobody gets their own hat or letter back
    - In how many ways can every item go to the wrong person?
    - a gift exchange in which no one draws their own name
    - permutations with no fixed point
    - 错位排列：全部装错
    - 每个人都拿不到自己的东西，有多少种情况
    - 互赠礼物，谁都不拿自己的；信全装错信封
- name: Catalan numbers
  topic: Counting & Probability
  formula: 'N = \frac{1}{n + 1}\binom{2n}{n}'
  description: Counts balanced strings of brackets, triangulations of a polygon, and paths that stay below a diagonal.
  also:
    - How many ways are there to match parentheses properly?
    - 卡特兰数
    - 合法括号序列、出栈顺序的个数
- name: Pigeonhole principle
  topic: Counting & Probability
  formula: 'm = \left\lceil \frac{n}{k} \right\rceil'
  where: of k boxes that hold n objects, one has at least m
  description: With more objects than boxes, some box must hold several.
  also:
    - how many must be drawn to be sure of a matching pair
    - What is the fewest to pick blindly to guarantee two of the same kind?
    - Show that at least two people must share a birthday or a birth month
    - 抽屉原理：至少取多少个才能保证
    - 最少摸出几个才一定有两个同色
    - 鸽巢原理：证明必有两个属于同一类
    - 至少有两人生日或属相相同
