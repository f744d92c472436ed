import pytest

from curation.publishing.links import public_url
from curation.publishing.privacy import scrubbed

SECRET = "Zq7xK2mP9vT4wB8n"
SECRET_SHAPES = [
    *(f"/a.jpg?w=9&{name}={{}}" for name in ("hmac", "PHPSESSID", "subscription-key", "X-Amz-Signature")),
    *(f"/a.jpg?{name}={{}}" for name in ("key", "never-seen", "w", "v", "id", "format", "%74oken")),
    "/a.jpg?alt=media&token={}",
    "/a.jpg?email={}@mail.example",
    "/a.jpg?{}",
    "/a.jpg?w=9;sid={}",
    "/a.jpg;jsessionid={}",
    "/app;s={}/a.jpg",
    "/a.jpg#access_token={}",
    "/token/{}/a.jpg",
    "/{}/a.jpg",
    "/(S({}))/a.jpg",
    "/exp=1~hmac={}/a.jpg",
    "/users/{}%40mail.example/a.jpg",
    "/_next/image?url=https%3A%2F%2Fb.example%2Fa.jpg%3Fsig%3D{}&w=64",
    "/proxy?url=https%253A%252F%252Fme%253A{}%2540b.example%252Fa.jpg",
    "/fetch/https%3A%2F%2Fb.example%2Fa.jpg%3Fsig%3D{}",
    "/fetch/https://me:{}@b.example/a.jpg",
]
ORDINARY = [
    "https://static.wixstatic.com/media/1a2b3c_0123456789abcdef0123456789abcdef~mv2.jpg"
    "/v1/fill/w_600,h_400,al_c,q_80,usm_0.66_1.00_0.01,enc_auto/Pad%20Thai.jpg",
    "https://cdn.shopify.com/s/files/1/0123/4567/8901/products/soup_600x@2x.jpg?v=1699999999&width=600",
    "https://images.squarespace-cdn.com/content/v1/5a0b1c2d3e4f5a6b7c8d9e0f"
    "/1600000000000-A1B2C3D4E5F6G7H8I9J0/soup.jpg?format=1500w",
    "https://a.imgix.net/soup.jpg?auto=format%2Ccompress&fit=crop&crop=faces,edges"
    "&w=800&dpr=1.5&ixlib=js-3.8.0",
    "https://s3-media0.fl.yelpcdn.com/bphoto/aB3dE5fG7hI9jK1lM3nO5p/o.jpg",
    "https://a.example/_next/image?url=%2F_next%2Fstatic%2Fmedia%2Fsoup.4f3a2b1c.jpg&w=1080&q=75",
    "https://a.example/_next/image?url=https%3A%2F%2Fb.example%2FPad%2520Thai.jpg%3Fv%3D3&w=640&q=75",
    "https://upload.wikimedia.org/wikipedia/commons/thumb/a/ab/Ph%E1%BB%9F_(1).jpg/960px-Ph%E1%BB%9F_(1).jpg",
    "https://commons.wikimedia.org/w/index.php?curid=12345",
    "https://i0.wp.com/a.example/wp-content/uploads/2020/01/soup-300x200.jpg?resize=300%2C200&ssl=1",
    "https://a.example/cdn-cgi/image/width=600,format=auto/https://b.example/KeyLimePie/a.jpg",
    "https://lh3.googleusercontent.com/p/AF1QipN3x7Yz9Kq2Lm4=w400-h300-k-no",
    "https://a.example/media/123e4567-e89b-12d3-a456-426614174000/Zq7xK2mP9vT4wB8n.webp?1699999999",
    f"https://a.example/{'aB3_' * 10}xY9/resize:fit:720:720/plain/s3://bucket/soup.jpg",
    "https://a.example/secret-garden/key-lime-pie.jpg",
    "https://a.example/image?key=1.jpg",
]


@pytest.mark.parametrize("shape", SECRET_SHAPES)
def test_a_secret_leaves_a_url_also_inside_text(shape):
    url = "https://a.example" + shape.format(SECRET)
    public = public_url(url)
    assert SECRET not in public.text and bool(public.loss) == ("#" not in shape)
    assert scrubbed(f"By Ann ({url}), thanks").startswith("By Ann (https://a.example/")
    assert SECRET not in scrubbed(f"By Ann ({url}), thanks")


@pytest.mark.parametrize("url", ORDINARY)
def test_ordinary_urls_stay_whole(url):
    assert public_url(url) == (url, None)


@pytest.mark.parametrize(
    "text", ["/Sides/ and more", "/Sides/Extras", "w/ rice and/or beans", "A: 1/2 duck", "x=1, $4.50/lb?"]
)
def test_honest_text_stays(text):
    assert scrubbed(text) == text


def test_an_address_without_a_scheme_and_a_path_inside_text():
    assert scrubbed(f"see www.a.example/p?t={SECRET} now") == "see www.a.example/p now"
    assert scrubbed("from /home/ann/p.jpg") == "from "
