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
  examples:
    - A café has 4 soups, 6 mains and 3 puddings. How many three-course meals are there?
    - How many plates have 2 letters followed by 5 digits?
    - How many ways are there to answer 8 true-or-false questions?
    - 从甲地到乙地有2条路，乙地到丙地有5条路，共有几种走法？
    - 套餐可选3种主食、4种菜和2种饮料，有几种点法？
    - A phone is offered in 3 sizes, 6 colours and 4 capacities. How many models are there?
    - How many four-digit numbers have only odd digits?
    - I own 5 ties, 4 shirts and 2 jackets. In how many ways can I dress?
    - 6位密码每位可以是0到9，一共能设多少个？
    - A car comes in 5 colours, 3 engines and 2 trims. How many versions are sold?
    - 一把锁有三个转轮，每个转轮有10个数字，共有多少种设置？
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
  examples:
    - Nine sprinters race. How many ways can gold, silver and bronze be awarded?
    - How many different playlists can be made by ordering 7 songs?
    - 从8人中选3人分别担任三个不同职务，有几种安排？
    - 6本不同的书摆成一排，有几种摆法？
    - Five people sit in a row of chairs. How many seatings are there?
    - How many 3-letter codes use no letter twice?
    - A salesman visits 6 towns one after another. How many itineraries are there?
    - 10名选手争夺冠军、亚军、季军，有多少种结果？
    - How many ways can 4 of 10 paintings be hung from left to right?
    - 7个节目安排演出顺序，有多少种方案？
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
  examples:
    - How many ways can I pick 4 of 11 novels to take on holiday?
    - Compute \binom{14}{5}, or C(9, 2).
    - A coach selects 5 starters from 13 players. How many squads are possible?
    - 从9种水果里选3种，有多少种选择？
    - 15人中抽5人组成小组，有几种可能？
    - A salad takes any 3 of 9 ingredients. How many salads can be made?
    - How many five-card hands can be dealt from a deck?
    - A student must answer 6 of 10 questions. How many choices has she?
    - 从33个号码中选6个，共有多少种买法？
    - 平面上10个点，任取三个作三角形，能作几个？
    - How many three-topping pizzas can be made from a list of eight toppings?
    - 圆上有9个点，能连成多少个三角形？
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
  examples:
    - How many distinguishable words use all the letters of COMMITTEE?
    - In how many ways can 4 red, 3 white and 2 blue identical beads be put in a line?
    - 用1、1、2、2、2、5能排出多少个不同的六位数？
    - 把 LETTER 的字母打乱，能得到几种不同的结果？
    - How many bit strings have exactly five 0s and three 1s?
    - 4个相同的红球和3个相同的白球排成一行，有几种样子？
    - 3面红旗和5面黄旗挂成一列，能表示几种信号？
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
  examples:
    - Seven knights sit round a table, and only their neighbours matter. How many seatings are there?
    - In how many ways can 6 children hold hands in a ring?
    - 5个小朋友手拉手围成一圈，有几种站法？
    - How many ways can five different charms be placed around a bracelet?
    - 一家六口围着圆桌吃饭，转动后相同的算一种，有几种座次？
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
  examples:
    - How many solutions in positive integers has a + b + c + d = 18?
    - Share 14 identical coins among 5 pirates. How many splits are there?
    - I buy 8 scoops from 4 flavours, repeats allowed. How many orders are there?
    - 12支一样的铅笔分给3个学生，每人至少一支，有几种分法？
    - x + y + z = 11 有多少组自然数解？
    - Fifteen votes are cast for 4 candidates. How many tallies are possible?
    - How many ways can 7 identical cookies be put on 3 plates, if some may be empty?
    - 10个名额分给4所学校，有多少种方案？
    - Twenty one-dollar bills are split among three nieces. How many outcomes are there?
    - 把9个一模一样的橘子放进4个盘子，有多少种放法？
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
  examples:
    - How many subsets has {a, b, c, d, e, f}?
    - A burger can have any of 7 extras, or none. How many burgers are possible?
    - 6盏灯每盏可开可关，共有多少种状态？
    - 8个朋友可以邀请任意几个，也可以不请，有几种情况？
    - From 10 friends I may invite any group at all. How many guest lists are there?
    - 有5种配料，每种可加可不加，能做出几种口味？
    - Each of nine switches is either up or down. How many settings has the panel?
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
  examples:
    - At a party 17 guests each greet every other guest once. How many greetings are there?
    - There were 66 games, each pair meeting once. How many players took part?
    - 9支球队每两队赛一场，一共赛几场？
    - 12座城市两两之间开一条航线，共需几条？
    - Each of 8 islands is linked to every other by a bridge. How many bridges are needed?
    - Twelve people all clink glasses with one another. How many clinks are heard?
    - 25名同学彼此各通话一次，总共通话几次？
    - Eleven computers are each wired directly to all the others. How many wires is that?
- name: Lattice paths
  topic: Counting & Probability
  formula: 'N = \binom{m + n}{m}'
  where: m steps right and n steps up
  description: Counts the shortest routes across a grid of streets.
  also:
    - How many paths go from one corner to the other, stepping only right or up?
    - 网格中最短路径的条数
    - 只能向右或向上走，有多少条路线
  examples:
    - A taxi goes 6 blocks east and 4 blocks north with no detours. How many routes are there?
    - A robot moves only down or right across a 7 by 7 board. In how many ways can it reach the far corner?
    - 沿方格街道从左下角走到右上角，不绕路有几种走法？
    - 从家到学校要向东过5个路口、向北过3个路口，最近的走法有几种？
    - A king steps only north or east from (0, 0) to (7, 4). Count its walks.
