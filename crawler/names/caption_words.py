"""The words, most of them English, that tell a dish's name from a remark."""

FOODS = """
aioli alfredo almond antipasto appam apple arancini arepa artichoke arugula asada asparagus avocado bacon
bagel baguette baklava banana banh bao barbacoa bass bbq bean beef beet beignet benedict bento berry
bibimbap birria biryani biscotti biscuit bisque blueberry bolognese boudin bowl branzino bratwurst bread
brie brioche brisket broccoli brownie brulee bruschetta bucatini bulgogi bun burger burrata burrito cabbage
caesar cake calamari calzone cannoli caprese carbonara carnitas carpaccio carrot casserole catfish
cauliflower caviar ceviche chaat charcuterie cheese cheeseburger cheesecake cheesesteak cherry chicken
chilaquiles chili chimichanga chip chocolate chop chorizo chow chowder churro cioppino clam cobb cobbler
coconut cod coleslaw congee cookie corn cornbread couscous crab crabcake crawfish cream crepe croissant
croquette crostini crudo cubano cupcake curry custard cutlet dal dip dog donut dosa doughnut duck dumpling
edamame eel egg eggplant elote empanada enchilada escargot etouffee fajita falafel fettuccine filet fish
flan flatbread flauta flounder focaccia foie fondue frittata fritter fry fruit gazpacho gelato gnocchi
goat goulash gravy grit grouper guacamole gumbo gyoza gyro haddock halibut ham hamachi hamburger hash
hoagie hotdog huevos hummus hushpuppy jambalaya kabob kale katsu kebab kimchi knot korma laksa lamb lasagna
latke lentil linguine linguini lobster lox lumpia mac macaron macaroni mahi maki mango margherita marsala
masala meat meatball meatloaf mein melt mignon miso mochi mofongo mole momo moussaka mousse mozzarella
muffin muffuletta mushroom mussel naan nacho nigiri noodle nugget oatmeal octopus okra olive omelet
omelette onion oxtail oyster pad paella pakora pancake paneer panini panna pappardelle parfait parm
parmesan parmigiana pasta pastor pastrami pastry pate pea peach penne pepperoni pesto pho piccata pickle
pie pierogi pita pizza plantain poboy poke polenta popper pork porterhouse potato potsticker poutine pozole
prawn pretzel prosciutto pudding pulao pupusa quail quesadilla queso quiche quinoa rabbit ramen rangoon
ravioli relleno reuben rib ribeye rice rigatoni ring risotto roll roti saganaki salad salami salmon salsa
sammy samosa sandwich sashimi satay sausage scallop scampi schnitzel scone scramble seafood shakshuka
shawarma shrimp sirloin skewer slaw slider snapper soba sope sorbet souffle soup souvlaki spaghetti
spanakopita spinach sprout squash squid steak stew strawberry strip stromboli strudel sub sundae sushi
swordfish tabbouleh taco tagine tagliatelle takoyaki tamale tandoori taquito tart tartare tempura tender
tenderloin teriyaki tikka tilapia tiramisu toast tofu tomato tonkatsu tonkotsu torta torte tortellini
tortilla tostada tot trout truffle tuna turkey udon veal vegetable venison vermicelli vindaloo waffle wagyu
wing wonton wrap yakisoba yakitori yellowtail yogurt ziti zucchini
"""
# Said of a dish, at either end of its name.
PRAISE = """
a amazing an awesome beautiful best delicious delish excellent fabulous famous fantastic favorite good
gorgeous great huge incredible lovely mmm mmmm my nice omg our perfect so some tasty the their very
wonderful wow yum yumm yummm yummy
"""
REMARKS = """
after again ambiance are area at ate atmosphere bad be been before best bland boyfriend but came can
counter could delicious did didnt dont dry eat eaten eating ever everything excellent food for friend from
get girlfriend good got great gross had has have he her here him his how hubby husband i if im inside is it
its ive just left leftover like look looked love loved me meh menu much must my need never nice not ok okay
order ordered our outside overcooked patio photo pic picture place please portion pretty really restaurant
seating service she soggy staff tasted tasty terrible than that their them there these they this those
time today too tried try us very view want was wasnt we were what when which who wife will worst would you
your yum yummy amazing awesome favorite
"""
# Beside a dish's name, these make the photo one of a place, a person or a printed thing.
SCENES = """
ambiance area atmosphere award backofen baker banner bar barista bartender building cafe cart catering chef
class club cocina cocinero comedor company contest cook cooking corner counter coupon crew cucina cuisinier
customer decor dining dough entrance equipe equipo event exterior facade fachada factory festival flyer
forno founder garden gastraum giftcard guest gutschein hall horno house hut icon indoor ingredient inside
interior joint kitchen koch kuche laden logo lounge machine maker making man manager map market menu merch
night ofen outdoor outside oven owner palace parlor party patio people pizzaiolo pizzeria place poster
preparing recipe restaurant restaurante ristorante roaster room sala salle seating server service shack
shirt shop sign speisekarte staff stall stand station store storefront taqueria team terrace terrasse
terraza terrazza theke truck view voucher waiter waitress wall woman workshop
"""
# Menus list these, and a photo that is called so shows no one dish.
OCCASIONS = """
appetizer breakfast brunch buffet combo dessert dinner drink entree food gallery home lunch main side special
starter
"""
# These say nothing of which dish it is.
FILLERS = """
authentic bg bild casera casero classic close closeup copy cropped delicate der des die dish dsc edit edited
el enjoy final foto fresh freshly frisch frische full gallery handmade hausgemacht hausgemachte
hausgemachter hausgemachtes hd hero homemade hot housemade image imagen img jpeg jpg la large le legendary
les maison min new nos nostra nostro notre nuestra nuestro optimized original photo pic picture plate plated
platter png popular preview removebg resized scaled serving shot signature sizzling slide slider small
started steaming thumb thumbnail traditional un una une unser unsere up web webp
"""
# What follows one of these is not part of the dish's name.
LINKS = "at by drizzled for from garnished in is made of on served straight topped was"
WITH = "avec com con med met mit"
# "A bowl of" is no dish.
HELPINGS = "basket bowl cup glass piece plate slice"
# Dishes that menus list without saying what they are.
KINDS = {
    "pizza": "calzone capricciosa diavola funghi hawaii hawaiian margherita marinara napoletana pepperoni",
    "pasta spaghetti": "amatriciana arrabbiata bolognese carbonara puttanesca",
    "salad": "caesar caprese cobb nicoise",
    "sandwich": "blt cubano reuben",
    "soup": "gazpacho minestrone pho",
}
